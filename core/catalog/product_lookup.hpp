#pragma once

#include <functional>

#include "match/catalog_changes.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// As much of the catalogue as it takes to match `count` offers, whose keys `keys_at` gives. `pending` are
/// changes to the catalogue that are not stored yet; null for none.
ProductIndex products_for(Store& store, std::size_t count,
                          const std::function<MatchKeys(std::size_t)>& keys_at,
                          const CatalogChanges* pending);

/// The catalogue's current product with that id, if there is one.
inline std::optional<Offer> product_with(Store& store, const std::string& id) {
  return store.records().live(store.feeds().catalog().key, id);
}

}  // namespace pricefeed
