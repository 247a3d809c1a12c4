#pragma once

#include <optional>

#include "time/daily_time.hpp"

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

  /// When the present quiet hours began; nothing outside them. They are those without rounds or, with rounds
  /// around the clock, the hour from 03:00.
  std::optional<Time> quiet_since(Time now, const cctz::time_zone& zone) const {
    using namespace std::chrono_literals;
    const Time since = (start == stop ? DailyTime{3h} : stop).latest(now, zone);
    return (start == stop ? now - since < 1h : !is_open(now, zone)) ? std::optional(since) : std::nullopt;
  }
};

}  // namespace pricefeed
