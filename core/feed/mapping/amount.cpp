#include "feed/mapping/amount.hpp"

#include <algorithm>
#include <array>

#include "base/text/text.hpp"

namespace pricefeed {
namespace {

/// A longer number is a GTIN in the wrong column.
constexpr std::size_t most_digits = 11;

bool is_mark(char c) {
  return c == '.' || c == ',';
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

/// Takes a thousands separator, and returns one character for each kind; 0 when there is none.
char take_separator(std::string_view& text) {
  const auto [code, size] = first_character(text);
  text.remove_prefix(size);
  switch (code) {
    case '.':
    case ',':
    case '\'': return static_cast<char>(code);
    case U'’': return '\'';
    case ' ':
    case 0xA0:
    case 0x2009:
    case 0x202F: return ' ';
    default: return 0;
  }
}

struct Whole {
  std::int64_t value = 0;
  char separator = 0;
};

/// Digits, grouped in threes by one kind of separator, or as in India: 1,23,456.
std::optional<Whole> parse_whole(std::string_view text) {
  Whole whole;
  std::size_t digits = 0;
  for (bool first = true;; first = false) {
    const std::string_view group = take_digits(text);
    const bool last = text.empty();
    const bool well_sized = first
                                ? last || (!group.empty() && group.size() <= 3 && group[0] != '0')
                                : group.size() == 3 || (group.size() == 2 && !last && whole.separator == ',');
    for (const char digit : group) {
      whole.value = whole.value * 10 + (digit - '0');
      digits += whole.value > 0 ? 1 : 0;
      if (digits > most_digits) {
        return std::nullopt;
      }
    }
    if (!well_sized || last) {
      return well_sized ? std::optional(whole) : std::nullopt;
    }
    const char separator = take_separator(text);
    if (separator == 0 || (!first && separator != whole.separator)) {
      return std::nullopt;
    }
    whole.separator = separator;
  }
}

std::int64_t fraction_e4(std::string_view digits) {
  std::int64_t e5 = 0;
  for (std::size_t place = 0; place < 5; ++place) {
    e5 = e5 * 10 + (place < digits.size() ? digits[place] - '0' : 0);
  }
  return (e5 + 5) / 10;
}

/// Takes the `,-` of `19,-` from what follows a number, and returns its mark.
char take_dash(std::string_view& after) {
  constexpr auto dashes = std::to_array<std::string_view>({"--", "-", "–", "—", "="});
  for (const std::string_view dash : dashes) {
    if (!after.empty() && is_mark(after[0]) && after.substr(1).starts_with(dash)) {
      const char mark = after[0];
      after.remove_prefix(1 + dash.size());
      return mark;
    }
  }
  return 0;
}

}  // namespace

std::optional<Amount> parse_amount(std::string_view text) {
  std::size_t begin = 0;
  std::size_t end = text.size();
  for (; begin < end && !is_digit(text[begin]); ++begin) {
  }
  for (; begin < end && !is_digit(text[end - 1]); --end) {
  }
  if (begin == end) {
    return std::nullopt;
  }
  // The point of `.99` belongs to the number, and that of `Rs.799` to the currency.
  if (begin > 0 && is_mark(text[begin - 1]) && (begin == 1 || !is_letter(text[begin - 2]))) {
    --begin;
  }
  std::string_view number = text.substr(begin, end - begin);
  std::string_view after = text.substr(end);
  Amount amount{
      .value = {}, .mark = take_dash(after), .before = trim(text.substr(0, begin)), .after = trim(after)};

  // A mark that stands once, before the last digits, is the decimal mark.
  std::string_view fraction;
  std::size_t last = number.size() - 1;
  for (; last > 0 && is_digit(number[last]); --last) {
  }
  if (amount.mark == 0 && is_mark(number[last]) && number.find(number[last]) == last) {
    amount.mark = number[last];
    fraction = number.substr(last + 1);
    number = number.substr(0, last);
  }
  const auto whole = parse_whole(number);
  if (!whole || (amount.mark != 0 && whole->separator == amount.mark)) {
    return std::nullopt;
  }
  amount.value = {whole->value * Money::unit + fraction_e4(fraction)};
  if (fraction.size() == 3 && !number.empty() && number.size() <= 3 && number[0] != '0') {
    std::swap(amount.mark, amount.ambiguous);
  } else if (is_mark(whole->separator)) {
    amount.mark = whole->separator == '.' ? ',' : '.';
  }
  return amount;
}

}  // namespace pricefeed
