#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include <cctz/time_zone.h>

#include "base/time/time.hpp"

namespace pricefeed {

/// A time on the wall clock, which comes once in each local day: at the jump when the clocks skip it, and the
/// first time round when they repeat it.
struct DailyTime {
  std::chrono::minutes since_midnight{0};

  /// "05:00"
  static std::optional<DailyTime> parse(std::string_view text);
  static DailyTime of(Time time, const cctz::time_zone& zone);

  /// The last time that it came, which may be `now`.
  Time latest(Time now, const cctz::time_zone& zone) const;
  Time next(Time now, const cctz::time_zone& zone) const;
  std::string to_string() const;

  auto operator<=>(const DailyTime&) const = default;
};

/// "2027-03-01 09:05"
std::string local_text(Time time, const cctz::time_zone& zone);

}  // namespace pricefeed
