#pragma once

#include <vector>

#include "import/diff.hpp"
#include "import/job.hpp"

namespace pricefeed {

/// The products of a shop's new and changed offers, as the catalogue is at one moment.
class OfferMatches {
 public:
  /// Fills in what `diff` counts of matches.
  OfferMatches(const ImportJob& job, FeedKey feed, Diff& diff);

  /// The match of the change at that position in the diff.
  Match of(std::size_t change) const { return {matches_[change].kind, products_[matches_[change].product]}; }

  std::int64_t matched_before() const { return matched_before_; }

  std::vector<std::string> reused_ids;  ///< The offers whose pins lapse.
  Position position = 0;                ///< Up to here the matches by title know the change stream.

 private:
  struct Found {
    TextPool::Ref product;
    MatchKind kind;
  };

  void count_matches(const ImportJob& job, FeedKey feed, Diff& diff);

  LargeArray<Found> matches_;
  TextPool products_;
  std::int64_t matched_before_ = 0;
};

/// Reads again which of the heads have a product, as they would after `pending` unless that is null.
void refresh_matches(Store& store, FeedKey feed, HeadTable& heads, const CatalogChanges* pending);

/// For a dry run after a change of `by_title`: lets the heads that stay have the matches that they would get.
/// Returns a note on them, or nothing.
std::string preview_title_matches(const ImportJob& job, FeedKey feed, HeadTable& heads);

}  // namespace pricefeed
