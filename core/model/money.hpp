#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace pricefeed {

/// An amount in ten-thousandths of a currency unit.
struct Money {
  static constexpr std::int64_t unit = 10'000;

  std::int64_t e4 = 0;

  auto operator<=>(const Money&) const = default;
};

/// Writes two decimals, or as many more as it takes: "19.90", "4.097".
std::string to_string(Money money);

/// Adds VAT at that many percent, and rounds to cents unless nothing would be left.
Money with_vat(Money net, Money percent);

}  // namespace pricefeed
