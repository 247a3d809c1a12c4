#include "model/gtin.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "base/text/text.hpp"

namespace pricefeed {
namespace {

bool check_digit_holds(std::int64_t number) {
  std::int64_t sum = 0;
  for (; number > 0; number /= 100) {
    sum += number % 10 + number % 100 / 10 * 3;
  }
  return sum % 10 == 0;
}

/// The digits of `4006381333931.0` or `4,006,381,333,931`. Empty for other text.
std::string without_number_format(std::string_view text) {
  static const RE2 formatted(R"((\d+|\d{1,3}(?:[.,'\x{2019}\x{A0}\x{202F} ]\d{3})+)(?:[.,]0{1,2})?)");
  std::string digits;
  RE2::FullMatch(text, formatted, &digits);
  std::erase_if(digits, [](char c) { return !is_digit(c); });
  return digits;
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
      return is_digit(c) || length == 0 ? std::nullopt : parse(without_number_format(text));
    }
  }
  if (number == 0 || length < 8 || !check_digit_holds(number)) {
    return std::nullopt;
  }
  return Gtin(number, length == 8 ? 8 : std::clamp(length, 12, 14));
}

std::string Gtin::digits() const {
  std::string text = std::to_string(number_);
  return text.insert(0, static_cast<std::size_t>(length_) - text.size(), '0');
}

}  // namespace pricefeed
