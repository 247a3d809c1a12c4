#pragma once

#include <optional>
#include <span>
#include <string>

#include "import/place/place.hpp"
#include "rules/match/product_index.hpp"

namespace pricefeed {

/// As much of the catalogue as it takes to match these offers. `pending` are changes to the catalogue that
/// are not stored yet; null for none.
ProductIndex products_for(Store& store, std::span<const Placement> offers,
                          const CatalogChanges* pending = nullptr);

/// The catalogue's current product with that id, if there is one.
inline std::optional<Offer> product_with(Store& store, const std::string& id) {
  return store.records().live(store.feeds().catalog().key, id);
}

/// The first step of `place`: it gathers what `resolve_match` needs for each offer that needs a match.
void match_offers(Store& store, Placements& offers, const PlacingRules& rules);

}  // namespace pricefeed
