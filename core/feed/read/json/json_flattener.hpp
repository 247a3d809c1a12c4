#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <simdjson.h>

namespace pricefeed {

/// Lists one record's values under their dotted keys. An array gives its key several values.
class JsonFlattener {
 public:
  struct Leaf {
    std::string name;
    std::string_view text;
    bool is_literal = false;  ///< A number, true or false.
    bool is_error = false;    ///< It is valid JSON that has no value, such as `1e400`.
    std::size_t variant = 0;  ///< From 1, for a value of a nested variant. Its name then starts there.
  };

  struct Fault {
    std::int64_t offset = 0;
    std::string words;
  };

  /// Shipping rates for another country than this one are left out, unless it is empty.
  explicit JsonFlattener(std::string country) : country_(std::move(country)) {}

  /// `object` is part of a chunk, so that a little more can be read behind it. The objects at `variant_path`
  /// are variants.
  std::optional<Fault> flatten(std::string_view object, std::string_view variant_path);

  /// They are valid until the next record is flattened.
  std::span<const Leaf> leaves() const { return std::span(leaves_).first(count_); }
  std::size_t variants() const { return variants_; }

 private:
  void walk(simdjson::ondemand::value value);
  void walk_string(simdjson::ondemand::value value);
  void walk_word(simdjson::ondemand::value value);
  void walk_object(simdjson::ondemand::object object);
  void add_unreadable(std::string_view written, simdjson::error_code otherwise);
  std::string_view own_path() const;
  Leaf& add(std::string_view text, bool is_literal);
  void close_shipping_rate(std::size_t first);
  void close_pair(std::size_t first);

  std::string country_;
  simdjson::ondemand::parser parser_;
  std::string_view variant_path_;
  std::string path_;
  std::vector<Leaf> leaves_;  ///< Any beyond `count_` only keep their memory.
  std::size_t count_ = 0;
  std::deque<std::string> composed_;
  std::size_t variants_ = 0;
  bool is_in_variant_ = false;
};

}  // namespace pricefeed
