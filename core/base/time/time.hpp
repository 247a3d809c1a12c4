#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace pricefeed {

using Seconds = std::chrono::seconds;
using Time = std::chrono::sys_seconds;
using Clock = std::function<Time()>;

/// Later than any deadline, and still safe to add to.
inline constexpr Seconds forever{std::int64_t{1} << 40};
inline constexpr Time never{forever};

Time system_now();

/// "2027-03-01T12:00:00Z"
std::string to_iso(Time time);

/// The largest whole unit, for people: "3 days", "1 minute".
std::string roughly(Seconds span);

/// "3 days ago", "just now" or "never"
std::string ago(std::optional<Time> time, Time now);

}  // namespace pricefeed
