#pragma once

#include <string>
#include <string_view>

namespace pricefeed {

/// A shipping rate that XML or JSON gives as a structure.
struct ShippingParts {
  std::string_view country{};
  std::string_view area{};
  std::string_view service{};
  std::string_view price{};

  /// Takes the part of that name, and passes over names that it does not know.
  void take(std::string_view name, std::string_view value);

  /// The rate in Google's text form, `NL:1011:Post:4.95 EUR`, so that all formats are read in one way.
  std::string text() const;
};

}  // namespace pricefeed
