#pragma once

#include <optional>

#include "model/daily_time.hpp"

namespace pricefeed {

/// The hours in which imports start, by the wall clock.
struct Schedule {
  DailyTime start{std::chrono::hours(5)};
  DailyTime stop{std::chrono::hours(1)};
  DailyTime full_round{std::chrono::minutes(15)};

  bool is_open(Time now, const cctz::time_zone& zone) const {
    const DailyTime time = DailyTime::of(now, zone);
    return start < stop ? start <= time && time < stop : start <= time || time < stop;
  }
};

}  // namespace pricefeed
