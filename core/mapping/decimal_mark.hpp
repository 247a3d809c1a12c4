#pragma once

#include "mapping/plan.hpp"
#include "read/reader.hpp"

namespace pricefeed {

/// Reads a whole feed for the decimal mark on which its prices agree; 0 when they show none, or both.
char agreed_decimal_mark(Reader& reader, const Plan& plan);

}  // namespace pricefeed
