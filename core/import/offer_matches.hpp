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

  /// The match of the change at that position in the diff.
  Match of(std::size_t change) const { return {matches_[change].kind, products_[matches_[change].product]}; }

  std::int64_t matched_before() const { return matched_before_; }

  std::vector<std::string> reused_ids;  ///< The offers whose pins lapse.

 private:
  struct Found {
    TextPool::Ref product;
    MatchKind kind;
  };

  LargeArray<Found> matches_;
  TextPool products_;
  std::int64_t matched_before_ = 0;
};

/// Reads again which of the heads have a product, as they would after `pending` unless that is null.
void refresh_matches(Store& store, FeedKey feed, HeadTable& heads, const CatalogChanges* pending);

}  // namespace pricefeed
