#include "base/json/json.hpp"

#include <algorithm>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "base/json/json_writer.hpp"

namespace pricefeed {
namespace {

using Kind = Json::Kind;

class Builder final : public nlohmann::json::json_sax_t {
 public:
  bool null() override { return add(Kind::null, ""); }
  bool boolean(bool value) override { return add(Kind::boolean, value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add(Kind::number, std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(Kind::number, std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& written) override {
    return add(Kind::number, written);
  }
  bool string(string_t& value) override { return add(Kind::string, value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_array(std::size_t /*size*/) override { return open(Kind::array); }
  bool start_object(std::size_t /*size*/) override { return open(Kind::object); }

  bool key(string_t& name) override {
    key_ = name;
    return true;
  }

  bool end_array() override {
    open_.pop_back();
    return true;
  }

  bool end_object() override {
    std::vector<Json>& members = open_.back()->items;
    std::ranges::stable_sort(members, {}, &Json::key);
    const auto same_key = [](const Json& one, const Json& other) { return one.key == other.key; };
    members.erase(members.begin(), std::unique(members.rbegin(), members.rend(), same_key).base());
    return end_array();
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view words = error.what();
    throw std::invalid_argument(
        std::string(words.substr(0, words.find("; last read")).substr(words.find("] ") + 2, 300)));
  }

  Json take() { return std::move(top_.items.front()); }

 private:
  bool add(Kind kind, std::string text) {
    if (++values_ > 1'000'000) {
      throw std::invalid_argument("it has over a million values");
    }
    open_.back()->items.push_back({kind, std::move(text), std::exchange(key_, {})});
    return true;
  }

  bool open(Kind kind) {
    if (open_.size() > 256) {
      throw std::invalid_argument("it is nested over 256 deep");
    }
    add(kind, "");
    open_.push_back(&open_.back()->items.back());
    return true;
  }

  Json top_;
  std::vector<Json*> open_{&top_};
  std::string key_;
  std::size_t values_ = 0;
};

void append(std::string& text, const Json& value) {
  if (!value.is(Kind::array) && !value.is(Kind::object)) {
    text += value.is(Kind::string) ? json_string(value.text) : value.is(Kind::null) ? "null" : value.text;
    return;
  }
  const bool is_object = value.is(Kind::object);
  text += is_object ? '{' : '[';
  for (const Json& item : value.items) {
    text.append(&item == value.items.data() ? "" : ",").append(is_object ? json_string(item.key) + ":" : "");
    append(text, item);
  }
  text += is_object ? '}' : ']';
}

}  // namespace

Json Json::parse(std::string_view text) {
  Builder builder;
  nlohmann::json::sax_parse(text, &builder);
  return builder.take();
}

const Json* Json::find(std::string_view member) const {
  const auto found = std::ranges::lower_bound(items, member, {},
                                              [](const Json& item) { return std::string_view(item.key); });
  return is(Kind::object) && found != items.end() && found->key == member && !found->is(Kind::null) ? &*found
                                                                                                    : nullptr;
}

std::string Json::str() const {
  std::string written;
  append(written, *this);
  return written;
}

}  // namespace pricefeed
