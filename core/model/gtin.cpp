#include "model/gtin.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "model/text.hpp"

namespace pricefeed {
namespace {

bool check_digit_holds(std::int64_t number) {
  std::int64_t sum = 0;
  for (int weight = 1; number > 0; number /= 10, weight = 4 - weight) {
    sum += number % 10 * weight;
  }
  return sum % 10 == 0;
}

}  // namespace

std::optional<Gtin> Gtin::parse(std::string_view text) {
  constexpr std::int64_t fourteen_digits = 10'000'000'000'000;
  text = trim(text);
  if (text.starts_with('\'')) {
    text.remove_prefix(1);
  }
  std::int64_t number = 0;
  int length = 0;
  for (const char c : text) {
    if (is_digit(c) && number < fourteen_digits) {
      number = number * 10 + (c - '0');
      ++length;
    } else if (c != ' ' && c != '-') {
      return std::nullopt;
    }
  }
  if (number == 0 || length < 8 || !check_digit_holds(number)) {
    return std::nullopt;
  }
  return Gtin(number, length == 8 ? 8 : std::clamp(length, 12, 14));
}

std::string Gtin::digits() const {
  return fmt::format("{:0{}}", number_, length_);
}

}  // namespace pricefeed
