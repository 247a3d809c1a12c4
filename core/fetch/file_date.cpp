#include "fetch/file_date.hpp"

#include <cctz/time_zone.h>
#include <re2/re2.h>

#include "base/text/text.hpp"

namespace pricefeed {

namespace {

/// `clock` is `9`, `0930` or `09-30-15`, and `half` is the A of AM, the P of PM, or empty. A number that is
/// no time of day is passed over.
Seconds time_of_day(std::string clock, const std::string& half) {
  std::erase_if(clock, [](char c) { return !is_digit(c); });
  clock.insert(0, clock.size() % 2, '0');
  clock.resize(6, '0');
  Time time;
  const bool is_read = cctz::parse(half.empty() ? "%H%M%S" : "%I%M%S%p",
                                   half.empty() ? clock : clock + half + "M", cctz::utc_time_zone(), &time);
  return is_read ? time.time_since_epoch() : Seconds(0);
}

}  // namespace

NameDate date_in_name(std::string_view name) {
  static const std::string clock_pattern =
      R"((?:(?:[-_ ]\pL\pL?[-_ ]|[-_.T ]*)(\d\d?(?:[-_.:h]?\d\d){0,2})(?:[-_ ]?([AaPp])\.?[Mm](?:\PL|$))?)?)";
  static const RE2 year_first(R"((?:^|\D)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d))" + clock_pattern);
  static const RE2 year_last(R"((?:^|\D)(\d\d|\d[-_.])[-_.]?(\d\d|\d[-_.])[-_.]?(20\d\d))" + clock_pattern);
  std::string first;
  std::string second;
  std::string third;
  std::string clock;
  std::string half;
  const auto moment = [&](const std::string& year, const std::string& month, const std::string& day) {
    const cctz::civil_day date(std::stoi(year), std::stoi(month), std::stoi(day));
    return date.month() == std::stoi(month) && date.day() == std::stoi(day)
               ? std::optional(cctz::convert(date, cctz::utc_time_zone()) +
                               time_of_day(clock, ascii_upper(half)))
               : std::nullopt;
  };
  if (RE2::PartialMatch(name, year_first, &first, &second, &third, &clock, &half)) {
    if (const auto date = moment(first, second, third)) {
      return {date, date};
    }
  }
  return RE2::PartialMatch(name, year_last, &first, &second, &third, &clock, &half)
             ? NameDate{moment(third, second, first), moment(third, first, second)}
             : NameDate{};
}

}  // namespace pricefeed
