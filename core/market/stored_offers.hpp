#pragma once

#include <vector>

#include "store/market_holds.hpp"
#include "store/store.hpp"

namespace pricefeed {

// Withholds and releases stored offers by the other shops' prices, outside an import of their own shop.

/// A current version, and the product that it is to be judged on; empty for none.
struct PlacedOffer {
  FeedKey feed = 0;
  VersionId version = 0;
  std::string_view product;
};

/// What changes about the offers' holds. An entry without prices lifts one. The offers need not have their
/// products yet, and those that get one at the same time are witnesses for each other. The sorted versions in
/// `leaving` no longer count for the product that they are stored with.
std::vector<OpenHold> judge_stored_offers(Store& store, std::span<const PlacedOffer> offers, Time now,
                                          std::span<const VersionId> leaving = {});

/// Stores those changes, and puts them on the change stream. It is called inside a write transaction.
void store_hold_changes(Store& store, std::span<const OpenHold> changes, Time now);

/// Lifts the holds on these products that a published price is now near. It is called inside a write
/// transaction.
void review_holds_on(Store& store, std::vector<std::string> products, Time now);

/// Reviews all holds, since the clock too changes which prices are published. It takes the write lock only to
/// lift.
void review_all_holds(Store& store, Time now);

}  // namespace pricefeed
