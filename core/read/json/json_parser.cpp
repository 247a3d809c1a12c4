#include <deque>
#include <span>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "read/formats.hpp"
#include "read/json/json_scanner.hpp"
#include "read/shipping_text.hpp"
#include "read/source.hpp"
#include "read/variants.hpp"

namespace pricefeed {
namespace {

using nlohmann::json;

/// Lists one record's values under their dotted keys. An array gives its key several values.
class Flattener final : public json::json_sax_t {
 public:
  struct Leaf {
    std::string name;
    std::string text;
    bool is_literal;          ///< A number, true or false.
    std::size_t variant = 0;  ///< From 1, for a value of a nested variant. Its name then starts there.
  };

  bool flatten(std::string_view object) {
    leaves.clear();
    path_.clear();
    starts_.clear();
    first_leaves_.clear();
    variants = 0;
    variant_depth_ = 0;
    return json::sax_parse(object, this);
  }

  // A number keeps the digits that it was written with: 7.10 may be an id, and a price is no double.
  bool number_float(number_float_t /*value*/, const string_t& written) override { return add(written, true); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value), true); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value), true); }
  bool boolean(bool value) override { return add(value ? "true" : "false", true); }
  bool string(string_t& value) override { return add(value, false); }
  bool null() override { return add("", false); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }

  bool start_object(std::size_t /*size*/) override {
    starts_.push_back(path_.size());
    first_leaves_.push_back(leaves.size());
    if (variant_depth_ == 0 && !variant_path.empty() && path_ == variant_path) {
      ++variants;
      variant_depth_ = starts_.size();
    }

    return true;
  }

  bool key(string_t& name) override {
    path_.resize(starts_.back());
    append_json_key(path_, name);
    return true;
  }

  bool end_object() override {
    path_.resize(starts_.back());
    if (own_path() == "shipping") {
      close_shipping_rate();
    } else if (!own_path().empty()) {
      close_pair();
    }
    first_leaves_.pop_back();
    variant_depth_ = starts_.size() == variant_depth_ ? 0 : variant_depth_;
    starts_.pop_back();
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const json::exception& error) override {
    const std::string_view words = error.what();
    const std::size_t dash = words.find(" - ");
    fault = words.substr(dash == std::string_view::npos ? words.find("] ") + 2 : dash + 3);
    fault.resize(std::min(fault.size(), fault.find("; last read")));
    fault = fault.find("end of input") == std::string::npos ? fault : "the file seems to be cut off";
    fault_offset = static_cast<std::int64_t>(position) - 1;
    return false;
  }

  std::string country;
  std::string variant_path;
  std::size_t variants = 0;
  std::deque<Leaf> leaves;
  std::string fault;
  std::int64_t fault_offset = 0;

 private:
  /// The path from the record, or from the variant that is open.
  std::string_view own_path() const {
    return std::string_view(path_).substr(
        variant_depth_ == 0 ? 0 : std::min(variant_path.size() + 1, path_.size()));
  }

  /// Drops a rate for another country, and gives the price of one with a service or an area the text form.
  void close_shipping_rate() {
    constexpr std::string_view prefix = "shipping.";
    const auto own = leaves.begin() + static_cast<std::ptrdiff_t>(first_leaves_.back());
    ShippingParts rate;
    Leaf* price = nullptr;
    for (auto at = own; at != leaves.end(); ++at) {
      Leaf& leaf = *at;
      const std::string_view part =
          std::string_view(leaf.name).substr(std::min(prefix.size(), leaf.name.size()));
      rate.take(part, leaf.text);
      price = part == "price" || part == "price.value" || part == "price.amount" || part == "cost" ? &leaf
                                                                                                   : price;
    }
    if (!country.empty() && rate.country.size() == 2 && ascii_upper(rate.country) != country) {
      leaves.erase(own, leaves.end());
    } else if (price != nullptr && !(rate.area.empty() && rate.service.empty())) {
      rate.price = price->text;
      price->text = rate.text();
      price->is_literal = false;
    }
  }

  /// Gives the value in `"meta": {"name": "active", "value": 0}` a second name, `meta[active]`.
  void close_pair() {
    const std::size_t prefix = own_path().size() + 1;
    const Leaf* label = nullptr;
    const Leaf* value = nullptr;
    constexpr std::size_t most_parts = 3;  // It may have an id too.
    for (std::size_t at = first_leaves_.back();
         at < leaves.size() && leaves.size() - first_leaves_.back() <= most_parts; ++at) {
      const std::string_view part =
          std::string_view(leaves[at].name).substr(std::min(prefix, leaves[at].name.size()));
      label = is_label_name(part) ? &leaves[at] : label;
      value = part == "value" ? &leaves[at] : value;
    }
    if (label != nullptr && value != nullptr && label->text.size() <= longest_label) {
      leaves.push_back(*value);
      leaves.back().name = fmt::format("{}[{}]", own_path(), label->text);
    }
  }

  bool add(std::string text, bool is_literal) {
    constexpr std::size_t most_leaves = 100'000;
    if (leaves.size() == most_leaves) {
      fault = "the record has over 100,000 values";
      fault_offset = 0;
      return false;
    }
    leaves.push_back(
        {std::string(own_path()), std::move(text), is_literal, variant_depth_ == 0 ? 0 : variants});
    return true;
  }

  std::string path_;
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> first_leaves_;  ///< Of each open object.
  std::size_t variant_depth_ = 0;          ///< Of the variant that is open.
};

class JsonParser final : public Parser {
 public:
  JsonParser(const FeedText& text, const Layout& layout, const Selection& selection)
      : text_(text),
        layout_(layout),
        selection_(selection),

        finder_(selection.sources, selection.country, selection.ignored) {
    record_.values.resize(selection.sources.size());
    flattener_.country = selection.country;

    variant_.values.resize(selection.sources.size());
    variant_.product = &record_;
  }

  std::size_t parse(const Chunk& chunk, const RawRecord& raw) override {
    offset_ = raw.offset;
    record_.line = variant_.line = raw.line;
    flatten(chunk.bytes_of(raw), layout_.variant_path.empty() ? "" : layout_.variant_path.front());
    if (layout_.seeks_variants && !has_price(record_, selection_)) {
      seek_variants(chunk.bytes_of(raw));
    }
    check_inherited_size(record_, flattener_.variants);
    return std::max<std::size_t>(flattener_.variants, 1);
  }

  const Record& record(std::size_t number) override {
    if (flattener_.variants == 0) {
      return record_;
    }
    fill_values(variant_, groups_[current_ = number + 1]);
    return variant_;
  }

  void for_each_field(const VisitField& visit) override {
    if (current_ == 0) {
      for (const Leaf& leaf : flattener_.leaves) {
        leaf.variant == 0 ? visit(leaf.name, leaf.text)
                          : visit(flattener_.variant_path + "." + leaf.name, leaf.text);
      }
      return;
    }
    for (const Leaf* leaf : groups_[current_]) {
      visit(leaf->name, leaf->text);
    }
    const std::span shared(groups_.front());
    for (const Leaf* leaf : shared.first(std::min(shared.size(), most_product_fields))) {
      visit(leaf->name, shortened(leaf->text, most_of_product_value));
    }
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> names = finder_.names();
    std::erase_if(names,
                  [](const std::string& name) { return name.ends_with(']'); });  // Those of pairs are data.
    return names;
  }

 private:
  using Leaf = Flattener::Leaf;

  /// Flattens the record again if one of its keys holds variants that have a price.
  void seek_variants(std::string_view bytes) {
    std::vector<NamePattern> prices;
    for (const std::size_t source : selection_.price_sources) {
      prices.emplace_back(selection_.sources[source], selection_.country);
    }
    for (const Leaf& leaf : flattener_.leaves) {
      const std::size_t dot = leaf.name.find('.');
      const auto names_it = [&](const NamePattern& price) {
        return price.matches(name_key(leaf.name.substr(dot + 1)));
      };
      if (dot != std::string::npos && is_variant_name(leaf.name.substr(0, dot)) &&
          std::ranges::any_of(prices, names_it)) {
        return flatten(bytes, leaf.name.substr(0, dot));
      }
    }
  }

  void flatten(std::string_view bytes, std::string variant_path) {
    flattener_.variant_path = std::move(variant_path);
    if (!flattener_.flatten(bytes)) {
      refuse_json(text_, offset_ + flattener_.fault_offset, flattener_.fault);
    }
    current_ = 0;
    groups_.resize(1);
    groups_.front().clear();
    groups_.resize(flattener_.variants + 1);
    for (const Leaf& leaf : flattener_.leaves) {
      groups_[leaf.variant].push_back(&leaf);
    }
    fill_values(record_, groups_.front());
  }

  void fill_values(Record& record, const std::vector<const Leaf*>& leaves) {
    record.clear_values();
    for (const Leaf* leaf : leaves) {
      for (const std::size_t source : finder_.wanting(leaf->name)) {
        record.add(source, leaf->text);
        if (leaf->is_literal) {
          record.literals.push_back(leaf->text.data());
        }
      }
    }
    std::ranges::sort(record.literals);
  }

  const FeedText& text_;
  const Layout& layout_;
  const Selection& selection_;

  SourceFinder finder_;
  Flattener flattener_;
  Record record_;
  Record variant_;
  std::vector<std::vector<const Leaf*>> groups_{1};  ///< The record's own leaves, and then each variant's.
  std::size_t current_ = 0;                          ///< The group that `record` returned.
  std::int64_t offset_ = 0;                          ///< Of the record in the feed.
};

}  // namespace

std::unique_ptr<Parser> open_json_parser(const FeedText& text, const Layout& layout,
                                         const Selection& selection) {
  return std::make_unique<JsonParser>(text, layout, selection);
}

}  // namespace pricefeed
