#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/text/text.hpp"

namespace pricefeed {

inline constexpr std::size_t longest_id = 1000;

/// Whether a pushed id can be stored. One that cannot is refused rather than mended.
inline bool is_fit_id(std::string_view id) {
  return !trim(id).empty() && id.size() <= longest_id &&
         std::ranges::none_of(id, [](unsigned char c) { return c < ' '; });
}

/// One row or element of a feed, as the shop sent it. Its text lives until the reader moves on.
struct Record {
  std::int64_t line = 0;

  /// For each source that the reader was asked for, its trimmed values that are not empty.
  std::vector<std::vector<std::string_view>> values;

  /// The sorted addresses of the values that the format itself calls numbers or truth values, as JSON does.
  std::vector<const char*> literals;

  /// The addresses of the values that are errors, such as a workbook's #N/A.
  std::vector<const char*> errors;

  /// For a variant that is nested in a product: the product's own values.
  const Record* product = nullptr;

  bool is_literal(std::string_view value) const {
    return std::ranges::binary_search(literals, value.data()) ||
           (product != nullptr && product->is_literal(value));
  }

  bool is_error(std::string_view value) const {
    return std::ranges::count(errors, value.data()) > 0 || (product != nullptr && product->is_error(value));
  }

  void clear_values() {
    literals.clear();
    errors.clear();
    for (auto& of_source : values) {
      of_source.clear();
    }
  }

  void add(std::size_t source, std::string_view value) {
    if (value = trim(value); !value.empty()) {
      values[source].push_back(value);
    }
  }
};

}  // namespace pricefeed
