#pragma once

#include <optional>
#include <string_view>

#include <cctz/time_zone.h>

#include "time/time.hpp"

namespace pricefeed {

/// Which end of its day a date without a time stands for.
enum class DayEdge { start, end };

/// Reads a date, with or without a time, as ISO 8601 or a spreadsheet writes it. Without an offset it is in
/// `zone`. A date such as 01/02/2027, which has two readings, gives nothing.
std::optional<Time> parse_time(std::string_view text, DayEdge edge, const cctz::time_zone& zone);

}  // namespace pricefeed
