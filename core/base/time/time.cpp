#include "base/time/time.hpp"

#include <cctz/time_zone.h>

#include "base/text/wording.hpp"

namespace pricefeed {

Time system_now() {
  return std::chrono::floor<Seconds>(std::chrono::system_clock::now());
}

std::string to_iso(Time time) {
  return cctz::format("%Y-%m-%dT%H:%M:%SZ", time, cctz::utc_time_zone());
}

std::string roughly(Seconds span) {
  using namespace std::chrono_literals;
  if (span >= 48h) {
    return counted(span / 24h, "day");
  }
  if (span >= 2h) {
    return counted(span / 1h, "hour");
  }
  return span >= 1min ? counted(span / 1min, "minute") : counted(span.count(), "second");
}

std::string ago(std::optional<Time> time, Time now) {
  return !time ? "never" : now - *time < std::chrono::minutes(1) ? "just now" : roughly(now - *time) + " ago";
}

}  // namespace pricefeed
