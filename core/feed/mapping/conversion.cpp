#include "feed/mapping/conversion.hpp"

#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "feed/mapping/vocabulary.hpp"

namespace pricefeed {

std::optional<std::string> standard_form(std::string_view text, const FieldRule& rule,
                                         const cctz::time_zone& zone,
                                         const std::function<DateOrders()>& orders_of_column) {
  using Type = FieldRule::Type;
  if (rule.type == Type::integer) {
    const auto number =
        parse_integer(text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text);
    return number ? std::optional(std::to_string(*number)) : std::nullopt;
  }
  if (rule.type == Type::boolean) {
    const std::string_view truth = truth_of(text);
    return truth.empty() ? std::nullopt : std::optional(std::string(truth));
  }
  std::optional<Time> time;
  if (rule.format.empty()) {
    time = parse_time(text, DayEdge::start, zone, orders_of_column);
  } else if (Time parsed; cctz::parse(rule.format, std::string(text), zone, &parsed)) {
    time = parsed;
  }
  // A date that drops its time, or a time that gains one, would move the end of a sale.
  const bool has_clock = text.find(':') != std::string_view::npos;
  if (!time || (rule.format.empty() && has_clock != (rule.type == Type::datetime))) {
    return std::nullopt;
  }
  return rule.type == Type::date ? cctz::format("%Y-%m-%d", *time, zone) : to_iso(*time);
}

std::optional<Money> multiplied(Money money, const Factor& factor) {
  __extension__ using Wide = __int128;
  Wide step = 1;
  for (int decimals = factor.decimals; decimals < 4; ++decimals) {
    step *= 10;
  }
  const Wide divisor = factor.denominator * step;
  const Wide e4 = (Wide{money.e4} * factor.numerator + divisor / 2) / divisor * step;
  return e4 < Wide{100'000'000'000} * Money::unit ? std::optional(Money{static_cast<std::int64_t>(e4)})
                                                  : std::nullopt;
}

std::string unmistakable(std::string_view number) {
  double value = 0;
  if (number.find_first_of("eE") != std::string_view::npos &&
      std::from_chars(number.begin(), number.end(), value).ptr == number.end() && std::abs(value) < 1e11) {
    return fmt::format("{:.4f}", value);
  }
  return std::string(number) + (number.size() > 4 && number[number.size() - 4] == '.' ? "0" : "");
}

}  // namespace pricefeed
