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

}  // namespace pricefeed
