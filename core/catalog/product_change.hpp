#pragma once

#include "match/brand_aliases.hpp"
#include "match/catalog_changes.hpp"
#include "model/offer.hpp"

namespace pricefeed {

/// Notes what a new version of a product means for the offers that match it. `before` is null for a new
/// product.
void note_product_change(CatalogChanges& changes, const BrandAliases& aliases, const Offer* before,
                         const Offer& after, bool is_removed);

}  // namespace pricefeed
