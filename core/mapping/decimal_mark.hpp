#pragma once

#include "mapping/field_values.hpp"
#include "read/reader.hpp"

namespace pricefeed {

/// Reads a whole feed for the decimal mark on which its prices agree; 0 when they show none, or both.
/// `fields` has no decimal mark of its own.
char agreed_decimal_mark(Reader& reader, FieldValues& fields);

}  // namespace pricefeed
