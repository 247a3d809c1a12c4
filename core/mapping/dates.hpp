#pragma once

#include <optional>
#include <string_view>

#include <cctz/time_zone.h>

#include "model/time.hpp"

namespace pricefeed {

/// Which end of its day a date without a time stands for.
enum class DayEdge { start, end };

/// Reads an ISO 8601 date, or a date and time. Without an offset it is in `zone`. Other orders of day and
/// month are not guessed at.
std::optional<Time> parse_time(std::string_view text, DayEdge edge, const cctz::time_zone& zone);

}  // namespace pricefeed
