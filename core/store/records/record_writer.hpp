#pragma once

#include <optional>
#include <string_view>

#include "store/queries.hpp"

namespace pricefeed {

/// The one way to change heads. With them it keeps the spans, the feeds' counts and the change stream right,
/// and it marks the products that are concerned.
class RecordWriter : Queries {
 public:
  using Queries::Queries;

  /// Stores the placements and commits their batch of versions, inside a write transaction. `stamp` is the
  /// time that their sender gave. Returns whether anything has changed.
  bool write(const Placements& placements, RunId run = 0, std::optional<Time> stamp = {});

  /// A million new records take seconds because of their indexes. This writes their ids and matches ahead of
  /// the commit, in short transactions. No query sees them until they get their heads. The caller holds the
  /// feed's lock.
  void stage_new_records(const Placements& placements);
  void discard_staged(FeedKey feed);

  /// Gives a product's past to its successor: the spans of its removed offers and of its former articles.
  void hand_over(std::string_view product, std::string_view successor, Time now);

 private:
  struct Commit;

  void insert_records(const Placements& placements, std::span<const Placement> added);
};

}  // namespace pricefeed
