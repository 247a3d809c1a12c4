#pragma once

#include <bitset>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include <cctz/time_zone.h>

#include "base/time/time.hpp"

namespace pricefeed {

/// Which end of its day a date without a time stands for.
enum class DayEdge { start, end };

/// A bit for each order that a date's numbers may be in: day first, month first and year first.
using DateOrders = std::bitset<3>;

/// The orders in which the text is a date. Text that says nothing about the order allows them all.
DateOrders orders_allowed_by(std::string_view text);

/// Reads a date, with or without a time, as ISO 8601 or a spreadsheet writes it. Without an offset it is in
/// `zone`. A date such as 01/02/2027 has two readings, and gives nothing unless `orders_of_column` settles
/// it.
std::optional<Time> parse_time(std::string_view text, DayEdge edge, const cctz::time_zone& zone,
                               const std::function<DateOrders()>& orders_of_column = nullptr);

/// The start and end in `2027-03-01/2027-03-07`; nothing for text without a slash.
std::optional<std::pair<std::string_view, std::string_view>> split_window(std::string_view window);

}  // namespace pricefeed
