#pragma once

#include <string>

#include <cctz/time_zone.h>

#include "model/override.hpp"

namespace pricefeed {

/// `by desk on 2027-03-01 09:05 ("wrong price")`
std::string signed_on(const Override& entry, const cctz::time_zone& zone);

/// The same after what was done, as in `block A17 by desk on 2027-03-01 09:05`.
std::string describe(const Override& entry, const cctz::time_zone& zone);

}  // namespace pricefeed
