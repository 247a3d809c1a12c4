#include "base/time/daily_time.hpp"

#include <fmt/core.h>

namespace pricefeed {
namespace {

Time on_day(DailyTime daily, Time now, int days_later, const cctz::time_zone& zone) {
  const cctz::civil_day day = cctz::civil_day(cctz::convert(now, zone)) + days_later;
  return cctz::convert(cctz::civil_minute(day) + daily.since_midnight.count(), zone);
}

}  // namespace

std::optional<DailyTime> DailyTime::parse(std::string_view text) {
  for (const char* format : {"%H:%M", "%H:%M:00"}) {
    if (Time time;
        cctz::parse(format, text == "24:00" ? "00:00" : std::string(text), cctz::utc_time_zone(), &time)) {
      return of(time, cctz::utc_time_zone());
    }
  }
  return std::nullopt;
}

DailyTime DailyTime::of(Time time, const cctz::time_zone& zone) {
  const cctz::civil_second local = cctz::convert(time, zone);
  return {std::chrono::minutes(local.hour() * 60 + local.minute())};
}

Time DailyTime::latest(Time now, const cctz::time_zone& zone) const {
  const Time today = on_day(*this, now, 0, zone);
  return today <= now ? today : on_day(*this, now, -1, zone);
}

Time DailyTime::next(Time now, const cctz::time_zone& zone) const {
  const Time today = on_day(*this, now, 0, zone);
  return today > now ? today : on_day(*this, now, 1, zone);
}

std::string DailyTime::to_string() const {
  return fmt::format("{:02}:{:02}", since_midnight.count() / 60, since_midnight.count() % 60);
}

std::string local_text(Time time, const cctz::time_zone& zone) {
  return cctz::format("%Y-%m-%d %H:%M", time, zone);
}

}  // namespace pricefeed
