#pragma once

#include <optional>
#include <stop_token>

#include "import/place/site_titles.hpp"
#include "model/placement.hpp"
#include "rules/guard/options.hpp"
#include "rules/match/catalog_changes.hpp"
#include "store/store.hpp"

namespace pricefeed {

// Everything that changes what customers see of an offer goes through `place` and then `commit_placements`:
// imports, pushes, rollbacks, blocks, pins, changes of the catalogue, matching again, and the review of a
// market.

/// What a caller knows beyond the store.
struct PlacingRules {
  /// The shop's settings. Without them, an offer's own last price withholds nothing anew.
  const GuardOptions* guards = nullptr;
  bool releases_jumps = false;  ///< That price then withholds only the offers that it withheld before.
  std::optional<RunId> rolls_back_to{};
  bool ends_expiry = false;             ///< The shop has expired, and the commit brings it back.
  std::optional<Hold> restored_hold{};  ///< What a release has lifted, when that is undone.

  const CatalogChanges* pending_catalog = nullptr;  ///< Changes that are not stored yet.
  std::optional<float> title_threshold{};           ///< From this confidence on a title gives a match.
  SiteTitles titles{};                              ///< If the caller has them at hand.
  bool keeps_title_matches = false;                 ///< No title is ranked, and only a match in doubt goes.
  bool expects_products = false;  ///< A misfit stays one, though the product for its GTIN is not stored yet.
  std::stop_token stop{};
};

/// Works out each offer's product, its holds, whether it is online, and its next spans. It writes nothing,
/// and is called within a transaction, with sorted placements.
void place(Store& store, Placements& offers, const PlacingRules& rules = {});

/// Does the same again, with the products that the offers have got.
void place_again(Store& store, Placements& offers, const PlacingRules& rules);

/// Stores placed offers, inside a write transaction. Those that another commit has changed meanwhile are
/// first placed again. Returns whether anything has changed. The caller ends with `review_markets`.
bool commit_placements(Store& store, Placements& offers, const PlacingRules& rules = {}, RunId run = 0,
                       std::optional<Time> stamp = {});

}  // namespace pricefeed
