#pragma once

#include <functional>

#include "match/brand_aliases.hpp"
#include "match/catalog_changes.hpp"
#include "model/offer.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Notes what a new version of a product means for the offers that match it. `before` is null for a new
/// product.
void note_product_change(CatalogChanges& changes, const BrandAliases& aliases, const Offer* before,
                         const Offer& after, bool is_removed);

// What a change of the catalogue does to the stored offers.

using VisitMove = std::function<void(const std::string& id, const StoredHead& before, const Match& after)>;

/// Visits each of a feed's offers whose match the changes would alter. They are not stored yet.
void for_each_move(Store& store, FeedKey feed, const CatalogChanges& changes, const VisitMove& visit);

struct CatalogImpact {
  std::int64_t matches = 0;  ///< On the whole site, before.
  std::int64_t undone = 0;   ///< How many of those would have no product afterwards, or another.
};

CatalogImpact impact_of(Store& store, const CatalogChanges& changes);

/// Stores the keys, and matches again every offer that they concern.
void apply_catalog_changes(Store& store, const CatalogChanges& changes, Time now);

}  // namespace pricefeed
