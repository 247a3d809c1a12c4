#pragma once

#include <functional>
#include <map>

#include "match/brand_aliases.hpp"
#include "match/catalog_changes.hpp"
#include "memory/large_array.hpp"
#include "memory/text_pool.hpp"
#include "model/offer.hpp"
#include "store/market_holds.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Notes what a new version of a product means for the offers that match it. `before` is null for a new
/// product.
void note_product_change(CatalogChanges& changes, const BrandAliases& aliases, const Offer* before,
                         const Offer& after, bool is_removed, KeyOwner old_owner = KeyOwner::catalog,
                         KeyOwner new_owner = KeyOwner::catalog);

/// Notes what becomes of the pins for GTINs whose products are gone, and seals the changes.
void complete_changes(Store& store, CatalogChanges& changes);

// What a change of the catalogue does to the stored offers.

using VisitMove = std::function<void(const std::string& id, const StoredHead& before, const Match& after)>;

/// Visits each of a feed's offers whose match the changes would alter. They are not stored yet.
void for_each_move(Store& store, FeedKey feed, const CatalogChanges& changes, const VisitMove& visit);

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
  std::int64_t undone() const;

  /// Stores the keys and the new matches. It is called inside a write transaction, in which it is current.
  void apply(Store& store, const CatalogChanges& changes, Time now) const;

 private:
  struct Move {
    TextPool::Ref id;
    TextPool::Ref old_product;
    TextPool::Ref product;
    VersionId version;
    MatchKind old_kind;
    MatchKind kind;
    bool lingers;
    bool leaves_made_product;  ///< It has found a product in the catalogue, which is no loss.
  };

  struct ShopMoves {
    LargeArray<Move> moves;
    TextPool texts;
    std::vector<OpenHold> holds;

    /// False when only the kind of match changes.
    bool changes_product(const Move& move) const { return texts[move.product] != texts[move.old_product]; }
  };

  void judge_prices(Store& store, const std::vector<FeedKey>& shops, Time now);

  std::map<FeedKey, ShopMoves> by_shop_;
  std::int64_t commits_ = -1;
  bool can_move_ = true;
};

}  // namespace pricefeed
