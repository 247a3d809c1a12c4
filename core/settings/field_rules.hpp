#pragma once

#include <vector>

#include "mapping/options.hpp"
#include "settings/setting.hpp"

namespace pricefeed {

/// Reads a `[fields]` table, in a shop's file or a preset. Its rules replace those for the same fields.
void read_field_rules(const Setting& table, std::vector<FieldRule>& rules);

}  // namespace pricefeed
