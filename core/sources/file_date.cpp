#include "sources/file_date.hpp"

#include <cctz/time_zone.h>
#include <re2/re2.h>

#include "text/text.hpp"

namespace pricefeed {

namespace {

std::optional<Time> moment_of(std::string_view year, std::string_view month, std::string_view day,
                              const std::string& clock) {
  Time time;
  std::string digits = clock;
  std::erase_if(digits, [](char c) { return !is_digit(c); });
  digits.resize(6, '0');
  const std::string date = std::string(year).append("-").append(month).append("-").append(day);
  const cctz::time_zone utc = cctz::utc_time_zone();
  return cctz::parse("%Y-%m-%d %H%M%S", date + " " + digits, utc, &time) ||
                 cctz::parse("%Y-%m-%d", date, utc, &time)
             ? std::optional(time)
             : std::nullopt;
}

}  // namespace

std::optional<Time> date_in_name(std::string_view name, Time modified) {
  static const std::string clock_pattern = R"((?:[-_.T ]?(\d\d[-_.:h]?\d\d(?:[-_.:]?\d\d)?))?(?:\D|$))";
  static const RE2 year_first(R"((?:^|\D)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d))" + clock_pattern);
  static const RE2 year_last(R"((?:^|\D)(\d\d)[-_.]?(\d\d)[-_.]?(20\d\d))" + clock_pattern);
  std::optional<Time> nearest;
  const auto consider = [&](std::optional<Time> reading) {
    if (reading &&
        (!nearest || std::chrono::abs(*reading - modified) < std::chrono::abs(*nearest - modified))) {
      nearest = reading;
    }
  };
  std::string first;
  std::string second;
  std::string third;
  std::string clock;
  if (RE2::PartialMatch(name, year_first, &first, &second, &third, &clock)) {
    consider(moment_of(first, second, third, clock));
  }
  if (RE2::PartialMatch(name, year_last, &first, &second, &third, &clock)) {
    consider(moment_of(third, second, first, clock));
    consider(moment_of(third, first, second, clock));
  }
  return nearest;
}

}  // namespace pricefeed
