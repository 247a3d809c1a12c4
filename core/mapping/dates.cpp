#include "mapping/dates.hpp"

#include <string>

namespace pricefeed {
namespace {

std::optional<cctz::civil_day> parse_day(const std::string& text) {
  std::optional<cctz::civil_day> found;
  for (const char* format : {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%Y",
                             "%m/%d/%Y", "%d-%b-%Y", "%d %b %Y", "%b %d, %Y"}) {
    Time time;
    if (!cctz::parse(format, text, cctz::utc_time_zone(), &time)) {
      continue;
    }
    const cctz::civil_day day(cctz::convert(time, cctz::utc_time_zone()));
    if (day.year() < 1900) {  // A day or month that was taken for the year.
      continue;
    }
    if (found && found != day) {
      return std::nullopt;
    }
    found = day;
  }
  return found;
}

}  // namespace

std::optional<Time> parse_time(std::string_view text, DayEdge edge, const cctz::time_zone& zone) {
  const std::size_t colon = text.find(':');
  const std::size_t day_end = colon == std::string_view::npos ? text.size() : text.find_last_of("T ", colon);
  const auto day =
      text.empty() || day_end > text.size() ? std::nullopt : parse_day(std::string(text.substr(0, day_end)));
  if (!day) {
    return std::nullopt;
  }
  if (day_end == text.size()) {
    return cctz::convert(edge == DayEdge::start ? *day : *day + 1, zone);
  }
  const std::string iso =
      cctz::format("%Y-%m-%d ", cctz::convert(*day, cctz::utc_time_zone()), cctz::utc_time_zone()) +
      std::string(text.substr(day_end + 1));
  for (const char* clock : {"%H:%M:%E*S %Ez", "%H:%M %Ez", "%H:%M:%E*S", "%H:%M"}) {
    if (Time time; cctz::parse(std::string("%Y-%m-%d ") + clock, iso, zone, &time)) {
      return time;
    }
  }
  return std::nullopt;
}

}  // namespace pricefeed
