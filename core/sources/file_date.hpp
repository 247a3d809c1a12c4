#pragma once

#include <optional>
#include <string_view>

#include "time/time.hpp"

namespace pricefeed {

/// The date in a name such as `prices_2027-03-01.csv` or `export-01032027-0930.xml`, read as UTC. Of the two
/// readings of a date such as 01-03-2027, it takes the one that is nearer to `modified`.
std::optional<Time> date_in_name(std::string_view name, Time modified);

}  // namespace pricefeed
