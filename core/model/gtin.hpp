#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pricefeed {

/// An EAN, UPC or ISBN-13 whose check digit is right.
class Gtin {
 public:
  /// Takes spaces and hyphens, and what a spreadsheet does to a number: a leading apostrophe, lost leading
  /// zeros, thousands marks and `.0`. Scientific notation has lost digits for good, and gives nothing.
  static std::optional<Gtin> parse(std::string_view text);

  /// The number is the same however the GTIN was written.
  std::int64_t number() const { return number_; }

  /// The digits as they were written, padded to the next standard length.
  std::string digits() const;

 private:
  Gtin(std::int64_t number, int length) : number_(number), length_(length) {}

  std::int64_t number_;
  int length_;
};

}  // namespace pricefeed
