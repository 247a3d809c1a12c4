#pragma once

#include <optional>

#include "model/placement.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

// An expired shop's offers go offline by the clock alone. When the expiry moves, the time that they were
// offline has to be written into their spans.

/// Adds all the shop's live offers that are not among the placements yet.
void add_all_offers(Store& store, Placements& offers);

/// Stores when the shop has confirmed its offers, if it has, and the settings that count while it is not
/// being imported. `has_ended_expiry` says that this transaction has placed all its offers for that already.
void update_shop(Store& store, const ShopSettings& shop, std::optional<Time> confirmed_at, Time now,
                 bool has_ended_expiry = false);

}  // namespace pricefeed
