#include "feed/read/json/json_flattener.hpp"

#include <nlohmann/json.hpp>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/read/chunk.hpp"
#include "feed/read/json/json_scanner.hpp"
#include "feed/read/shipping_text.hpp"
#include "feed/read/source_field.hpp"

namespace pricefeed {

static_assert(Chunk::padding >= simdjson::SIMDJSON_PADDING);

namespace {

constexpr std::size_t most_leaves = 100'000;

/// simdjson says neither where a fault is nor much about it, so nlohmann-json is asked.
JsonFlattener::Fault fault_in(std::string_view object, std::string otherwise) {
  struct Listener : nlohmann::detail::json_sax_acceptor<nlohmann::json> {
    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const nlohmann::json::exception& error) {
      const std::string_view all = error.what();
      const std::size_t dash = all.find(" - ");
      std::string_view words = all.substr(dash == std::string_view::npos ? all.find("] ") + 2 : dash + 3);
      words = words.substr(0, words.find("; last read"));
      fault = {static_cast<std::int64_t>(position) - 1,
               std::string(words.find("end of input") == std::string::npos ? words
                                                                           : "the file seems to be cut off")};
      return false;
    }

    JsonFlattener::Fault fault;
  } listener;
  listener.fault.words = std::move(otherwise);
  nlohmann::json::sax_parse(object, &listener);
  return listener.fault;
}

}  // namespace

/// Visits every value, which is what makes simdjson check it.
void JsonFlattener::walk(simdjson::ondemand::value value) {
  using Type = simdjson::ondemand::json_type;
  switch (Type(value.type())) {
    case Type::object: return walk_object(value.get_object());
    case Type::array:
      for (simdjson::ondemand::value item : value.get_array()) {
        walk(item);
      }
      return;
    case Type::string: return walk_string(value);
    case Type::boolean: add(bool(value.get_bool()) ? "true" : "false", true); return;
    default: return walk_word(value);
  }
}

/// A text that was cut within a character may end in half a surrogate pair. That is valid JSON, but no
/// text.
void JsonFlattener::walk_string(simdjson::ondemand::value value) {
  const std::string_view written = value.raw_json_token();
  if (std::string_view text; value.get_string().get(text) == simdjson::SUCCESS) {
    add(text, false);
  } else {
    add_unreadable(written, simdjson::STRING_ERROR);
  }
}

/// Costs only that value, if its syntax is right.
void JsonFlattener::add_unreadable(std::string_view written, simdjson::error_code otherwise) {
  if (!is_json_scalar(written)) {
    throw simdjson::simdjson_error(otherwise);
  }
  add(written, false).is_error = true;
}

/// A number keeps the digits that it was written with: 7.10 may be an id, and a price is no double.
void JsonFlattener::walk_word(simdjson::ondemand::value value) {
  std::string_view written = value.raw_json_token();
  written = written.substr(0, written.find_last_not_of(" \t\r\n") + 1);
  if (written != "null" && value.get_double().error() != simdjson::SUCCESS) {
    return add_unreadable(written, simdjson::NUMBER_ERROR);
  }
  add(written == "null" ? "" : written == "-0" ? "0" : written, written != "null");
}

void JsonFlattener::walk_object(simdjson::ondemand::object object) {
  const std::size_t start = path_.size();
  const std::size_t first = count_;
  const bool is_variant = !is_in_variant_ && !variant_path_.empty() && path_ == variant_path_;
  variants_ += is_variant ? 1 : 0;
  is_in_variant_ = is_in_variant_ || is_variant;
  for (simdjson::ondemand::field field : object) {
    append_json_key(path_, field.unescaped_key());
    walk(field.value());
    path_.resize(start);
  }
  if (own_path() == "shipping") {
    close_shipping_rate(first);
  } else if (!own_path().empty()) {
    close_pair(first);
  }
  is_in_variant_ = is_in_variant_ && !is_variant;
}

std::optional<JsonFlattener::Fault> JsonFlattener::flatten(std::string_view object,
                                                           std::string_view variant_path) {
  variant_path_ = variant_path;
  path_.clear();
  composed_.clear();
  count_ = variants_ = 0;
  is_in_variant_ = false;
  try {
    simdjson::ondemand::document document = parser_.iterate(object, object.size() + Chunk::padding);
    walk_object(document.get_object());
    if (document.current_location().error() == simdjson::SUCCESS) {
      return fault_in(object, "something follows the record");
    }
  } catch (const simdjson::simdjson_error& error) {
    return fault_in(object, error.what());
  } catch (const std::length_error& error) {
    return Fault{0, error.what()};
  }
  return std::nullopt;
}

/// The path from the record, or from the variant that is open.
std::string_view JsonFlattener::own_path() const {
  return std::string_view(path_).substr(is_in_variant_ ? std::min(variant_path_.size() + 1, path_.size())
                                                       : 0);
}

JsonFlattener::Leaf& JsonFlattener::add(std::string_view text, bool is_literal) {
  if (count_ == most_leaves) {
    throw std::length_error("the record has over 100,000 values");
  }
  Leaf& leaf = count_ < leaves_.size() ? leaves_[count_] : leaves_.emplace_back();
  ++count_;
  leaf.name = own_path();
  leaf.text = text;
  leaf.is_literal = is_literal;
  leaf.is_error = false;
  leaf.variant = is_in_variant_ ? variants_ : 0;
  return leaf;
}

/// Drops a rate for another country, and gives the price of one with a service or an area the text form.
void JsonFlattener::close_shipping_rate(std::size_t first) {
  constexpr std::string_view prefix = "shipping.";
  ShippingParts rate;
  Leaf* price = nullptr;
  for (Leaf& leaf : std::span(leaves_).subspan(first, count_ - first)) {
    const std::string_view part =
        std::string_view(leaf.name).substr(std::min(prefix.size(), leaf.name.size()));
    rate.take(part, leaf.text);
    price =
        part == "price" || part == "price.value" || part == "price.amount" || part == "cost" ? &leaf : price;
  }
  if (!country_.empty() && rate.country.size() == 2 && ascii_upper(rate.country) != country_) {
    count_ = first;
  } else if (price != nullptr && !(rate.area.empty() && rate.service.empty())) {
    rate.price = price->text;
    price->text = composed_.emplace_back(rate.text());
    price->is_literal = false;
  }
}

/// Gives the value in `"meta": {"name": "active", "value": 0}` a second name, `meta[active]`.
void JsonFlattener::close_pair(std::size_t first) {
  constexpr std::size_t most_parts = 3;  // It may have an id too.
  const std::size_t prefix = own_path().size() + 1;
  const Leaf* label = nullptr;
  const Leaf* value = nullptr;
  for (const Leaf& leaf : leaves().subspan(count_ - first <= most_parts ? first : count_)) {
    const std::string_view part = std::string_view(leaf.name).substr(std::min(prefix, leaf.name.size()));
    label = is_label_name(part) ? &leaf : label;
    value = part == "value" ? &leaf : value;
  }
  if (label != nullptr && value != nullptr && label->text.size() <= longest_label) {
    std::string name = fmt::format("{}[{}]", own_path(), label->text);
    add(value->text, value->is_literal).name = std::move(name);
  }
}

}  // namespace pricefeed
