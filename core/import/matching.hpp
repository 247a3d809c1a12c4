#pragma once

#include <vector>

#include "import/diff.hpp"

namespace pricefeed {

/// The products of a shop's new and changed offers, as the catalogue is at one moment.
class OfferMatches {
 public:
  /// `pending` are changes to the catalogue that are not stored; null for none. Fills in what `diff` counts
  /// of matches.
  OfferMatches(Store& store, FeedKey feed, bool accepts_titles, Diff& diff, const CatalogChanges* pending);

  /// By the change's position in the diff.
  Match of(std::size_t change) const { return {matches_[change].kind, products_[matches_[change].product]}; }

  std::int64_t matched_before() const { return matched_before_; }

  std::vector<std::string> reused_ids;  ///< Whose pins lapse.

 private:
  struct Found {
    TextPool::Ref product;
    MatchKind kind;
  };

  LargeArray<Found> matches_;
  TextPool products_;
  std::int64_t matched_before_ = 0;
};

ProductIndex products_named_by(Store& store, MatchKeys keys);

/// Brings the ledger's idea of which offers are matched up to date with the store, and with `pending`.
void refresh_matches(Store& store, FeedKey feed, Ledger& ledger, const CatalogChanges* pending);

struct CatalogImpact {
  std::int64_t matches = 0;  ///< On the whole site, before.
  std::int64_t undone = 0;   ///< Of those: without a product after, or with another.
};

CatalogImpact impact_of(Store& store, const CatalogChanges& changes);

/// Stores the keys, and matches again every offer that they concern.
void apply_catalog_changes(Store& store, const CatalogChanges& changes, Time now);

}  // namespace pricefeed
