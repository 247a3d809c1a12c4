#pragma once

#include <optional>
#include <string_view>

#include "model/money.hpp"

namespace pricefeed {

/// An amount as a shop wrote it.
struct Amount {
  Money value;  ///< If it is ambiguous: with its one separator read as the decimal mark.

  /// The decimal mark that it shows, if any: ',' for `19,95` and also for `1.144.000`.
  char mark = 0;

  /// The separator in `1.500` or `1,299`, which could be a decimal mark or group the thousands.
  char ambiguous = 0;

  std::string_view before{};  ///< What stands on either side of the number: a currency, if all is well.
  std::string_view after{};

  Money read_with(char decimal_mark) const {
    return ambiguous == 0 || ambiguous == decimal_mark ? value : Money{value.e4 * 1000};
  }
};

/// Reads `19,95`, `1.299,00 €`, `1 299,00`, `EUR 1,299.00`, `19,-` and their like, in any process locale.
/// Decimals past the fourth are rounded.
std::optional<Amount> parse_amount(std::string_view text);

}  // namespace pricefeed
