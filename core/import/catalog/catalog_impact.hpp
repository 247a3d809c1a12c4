#pragma once

#include <map>

#include "model/offer.hpp"
#include "model/placement.hpp"
#include "rules/match/brand_aliases.hpp"
#include "rules/match/catalog_changes.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Notes what a new version of a product means for the offers that match it. `before` is null for a new
/// product.
void note_product_change(CatalogChanges& changes, const BrandAliases& aliases, const Offer* before,
                         const Offer& after, bool is_removed, KeyOwner old_owner = KeyOwner::catalog,
                         KeyOwner new_owner = KeyOwner::catalog);

/// Notes what becomes of the pins for GTINs whose products are gone, and seals the changes.
void complete_changes(Store& store, CatalogChanges& changes);

/// Whether the changes could alter a stored offer's match.
bool could_move(const CatalogChanges& changes, const Head& offer);

/// The offers that a change of the catalogue moves. They are found before the write lock is taken.
class CatalogImpact {
 public:
  /// Looks at the shops that have changed since the last call, and at first at all. `uses_indexes` lets it
  /// find the offers of a small change without a scan. It is called within a transaction.
  void refresh(Store& store, const CatalogChanges& changes, Time now, bool uses_indexes = true);

  /// Whether no shop has changed since.
  bool is_current(Store& store) const {
    return !can_move_ || store.feeds().generations().commits == commits_;
  }

  /// How many matched offers would have no product afterwards, or another.
  std::int64_t undone() const { return undone_; }

  /// Stores the keys and the new matches. It is called inside a write transaction, in which it is current.
  void apply(Store& store, const CatalogChanges& changes, Time now);

 private:
  std::map<FeedKey, Placements> by_shop_;
  std::int64_t undone_ = 0;
  std::int64_t commits_ = -1;
  bool can_move_ = true;
};

}  // namespace pricefeed
