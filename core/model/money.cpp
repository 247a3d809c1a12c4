#include "model/money.hpp"

#include <fmt/core.h>

namespace pricefeed {

std::string to_string(Money money) {
  std::string text = fmt::format("{}.{:04}", money.e4 / Money::unit, money.e4 % Money::unit);
  for (int spare = 2; spare > 0 && text.back() == '0'; --spare) {
    text.pop_back();
  }
  return text;
}

Money with_vat(Money net, Money percent) {
  __extension__ using Wide = __int128;
  constexpr Wide hundred = 100 * Money::unit;
  const auto rounded_to = [&](Wide step) {
    return Money{static_cast<std::int64_t>((net.e4 * (hundred + percent.e4) + hundred * step / 2) /
                                           (hundred * step) * step)};
  };
  const Money in_cents = rounded_to(Money::unit / 100);
  return percent.e4 == 0 ? net : in_cents.e4 > 0 ? in_cents : rounded_to(1);
}

}  // namespace pricefeed
