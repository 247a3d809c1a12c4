#pragma once

#include <functional>
#include <vector>

#include "model/offer.hpp"
#include "model/version.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// The versions of one commit.
struct VersionRange {
  Position position = 0;
  FeedKey feed = 0;
  VersionId first = 0;
  VersionId end = 0;
};

/// What a search reads of the database. A record is found by the version that holds its present texts, or by
/// its last texts once it is removed.
class FindableRecords : Queries {
 public:
  using Queries::Queries;

  /// The commits to shops and to the catalogue from that position on, in their order.
  std::vector<VersionRange> commits_from(Position position);
  FeedKey feed_of(VersionId version);
  /// Visits those of the versions by which a record is found. The offer has only its id, title, brand, codes
  /// and link.
  void for_each(const VersionRange& range, const std::function<void(VersionId, const Offer&)>& visit);
  /// The feeds whose kept files may have records that are not stored: skipped, filtered or held ones, or
  /// invalid GTINs.
  std::vector<FeedKey> feeds_with_unstored();
};

}  // namespace pricefeed
