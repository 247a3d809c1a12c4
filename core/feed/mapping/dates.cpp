#include "feed/mapping/dates.hpp"

#include <algorithm>
#include <array>
#include <string>

#include <re2/re2.h>

#include "base/text/text.hpp"

namespace pricefeed {
namespace {

/// The day that a text stands for in each of the DateOrders.
using Readings = std::array<std::optional<cctz::civil_day>, 3>;

std::optional<cctz::civil_day> valid_day(int year, int month, int day) {
  const cctz::civil_day date(year, month, day);
  return year >= 1900 && date.month() == month && date.day() == day ? std::optional(date) : std::nullopt;
}

Readings readings_of(std::string_view text) {
  static const RE2 numbers(R"((\d{1,4})([-/.]) ?(\d\d?)[-/.] ?(\d{1,4})\.?)");
  const auto in_any_order = [](std::optional<cctz::civil_day> day) { return Readings{day, day, day}; };
  int first = 0;
  char separator = 0;
  int second = 0;
  std::string last;
  if (!RE2::FullMatch(text, numbers, &first, &separator, &second, &last)) {
    for (const char* format : {"%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%b %d, %Y"}) {
      if (Time time; cctz::parse(format, std::string(text), cctz::utc_time_zone(), &time)) {
        const cctz::civil_day day(cctz::convert(time, cctz::utc_time_zone()));
        return in_any_order(valid_day(static_cast<int>(day.year()), day.month(), day.day()));
      }
    }
    return {};
  }
  const int third = std::stoi(last);
  const int year = last.size() == 2 ? 2000 + third : third;
  if (first >= 1000 || separator == '.') {
    return in_any_order(first >= 1000 ? valid_day(first, second, third) : valid_day(year, second, first));
  }
  if (separator == '/' || last.size() != 2) {
    return {valid_day(year, second, first), valid_day(year, first, second), std::nullopt};
  }
  // With dashes, a short year may stand at either end. 27-03-01 is not in 2001.
  const auto recent_day = [](int short_year, int month, int day) {
    return short_year >= 20 ? valid_day(2000 + short_year, month, day) : std::nullopt;
  };
  return {recent_day(third, second, first), recent_day(third, first, second),
          recent_day(first, second, third)};
}

/// The day on which the readings in these orders agree.
std::optional<cctz::civil_day> only_day(const Readings& readings, DateOrders orders) {
  std::optional<cctz::civil_day> found;
  for (std::size_t order = 0; order < readings.size(); ++order) {
    const auto day = orders[order] ? readings.at(order) : std::nullopt;
    if (day && found && day != found) {
      return std::nullopt;
    }
    found = day ? day : found;
  }
  return found;
}

/// The date, and the time of day if there is one.
std::pair<std::string_view, std::string_view> split_off_clock(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::size_t gap = colon == std::string_view::npos ? colon : text.find_last_of("T ", colon);
  if (gap == std::string_view::npos) {
    return {text, ""};
  }
  return {text.substr(0, text.substr(0, gap).find_last_not_of(", ") + 1), text.substr(gap + 1)};
}

}  // namespace

DateOrders orders_allowed_by(std::string_view text) {
  const Readings readings = text.empty() ? Readings{} : readings_of(split_off_clock(text).first);
  DateOrders orders;
  for (std::size_t order = 0; order < readings.size(); ++order) {
    orders[order] = readings.at(order).has_value();
  }
  return orders.none() ? ~orders : orders;
}

std::optional<Time> parse_time(std::string_view text, DayEdge edge, const cctz::time_zone& zone,
                               const std::function<DateOrders()>& orders_of_column) {
  const auto [date, clock] = split_off_clock(text);
  const Readings readings = text.empty() ? Readings{} : readings_of(date);
  auto day = only_day(readings, ~DateOrders());
  if (!day && orders_of_column && readings != Readings{}) {
    day = only_day(readings, orders_of_column());
  }
  if (!day || clock.empty()) {
    return day ? std::optional(cctz::convert(edge == DayEdge::start ? *day : *day + 1, zone)) : std::nullopt;
  }
  const cctz::time_zone utc = cctz::utc_time_zone();
  const std::string iso = cctz::format("%Y-%m-%d ", cctz::convert(*day, utc), utc).append(clock);
  for (const char* format :
       {"%H:%M:%E*S %Ez", "%H:%M %Ez", "%H:%M:%E*S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"}) {
    if (Time time; cctz::parse(std::string("%Y-%m-%d ") + format, iso, zone, &time)) {
      return time;
    }
  }
  return std::nullopt;
}

std::optional<std::pair<std::string_view, std::string_view>> split_window(std::string_view window) {
  // Dates may have slashes of their own, and then the middle one parts them.
  std::size_t slash = window.find('/');
  for (auto more = std::ranges::count(window, '/') / 2; more > 0; --more) {
    slash = window.find('/', slash + 1);
  }
  return slash == std::string_view::npos
             ? std::nullopt
             : std::optional(std::pair(trim(window.substr(0, slash)), trim(window.substr(slash + 1))));
}

}  // namespace pricefeed
