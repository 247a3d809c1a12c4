#include "mapping/dates.hpp"

#include <string>

#include "model/text.hpp"

namespace pricefeed {

std::optional<Time> parse_time(std::string_view text, DayEdge edge, const cctz::time_zone& zone) {
  constexpr std::size_t date_size = 10;
  std::string iso(trim(text));
  if (iso.size() < date_size || iso[4] != '-') {
    return std::nullopt;
  }
  Time time;
  if (iso.size() == date_size) {
    if (!cctz::parse("%Y-%m-%d", iso, cctz::utc_time_zone(), &time)) {
      return std::nullopt;
    }
    const cctz::civil_day day(cctz::convert(time, cctz::utc_time_zone()));
    return cctz::convert(edge == DayEdge::start ? day : day + 1, zone);
  }
  if (iso[date_size] == ' ') {
    iso[date_size] = 'T';
  }
  for (const char* format :
       {"%Y-%m-%dT%H:%M:%E*S %Ez", "%Y-%m-%dT%H:%M %Ez", "%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%dT%H:%M"}) {
    if (cctz::parse(format, iso, zone, &time)) {
      return time;
    }
  }
  return std::nullopt;
}

}  // namespace pricefeed
