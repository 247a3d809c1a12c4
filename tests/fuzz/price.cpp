// Any text as an amount.

#include <algorithm>

#include "feed/mapping/amount.hpp"
#include "fuzz.hpp"

namespace pricefeed::fuzz {
namespace {

/// Without the zeros at either end, which say nothing.
std::string digits_of(std::string_view text) {
  std::string digits;
  std::ranges::copy_if(text, std::back_inserter(digits), [](char one) { return one >= '0' && one <= '9'; });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

void check(std::string_view text) {
  const auto amount = parse_amount(text);
  if (!amount) {
    return;
  }
  const std::string_view to_last_digit = text.substr(0, text.find_last_of("0123456789") + 1);
  const std::size_t last_group = to_last_digit.size() - to_last_digit.find_last_not_of("0123456789") - 1;
  const bool may_be_rounded = amount->mark != 0 && last_group > 4;
  for (const char mark : {'.', ','}) {
    const Money value = amount->read_with(mark);
    require(value.e4 >= 0, "an amount is not negative");
    require(may_be_rounded || digits_of(to_string(value)) == digits_of(text),
            "an amount has the digits that were written");
  }
  const std::string written = to_string(amount->value);
  const auto again = parse_amount(written);
  require(!again || again->read_with('.') == amount->value, "an amount as we write it reads the same");
}

}  // namespace
}  // namespace pricefeed::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  pricefeed::fuzz::check(pricefeed::fuzz::text_of(data, size));
  return 0;
}
