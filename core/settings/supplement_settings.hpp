#pragma once

#include "settings/shop_settings.hpp"

namespace pricefeed {

/// What a table under `[supplements]` can set.
Options supplement_options(Supplement& supplement, ShopSettings& feed);

/// Reads the tables `[supplements.NAME]` of a shop, once all its other settings are read.
std::vector<Supplement> read_supplements(const Setting& tables, const ShopSettings& shop,
                                         const ShopSettings& defaults);

/// Only shows them.
Binding supplement_tables(const std::vector<Supplement>& supplements);

}  // namespace pricefeed
