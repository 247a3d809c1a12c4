#pragma once

#include "model/report.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// Forgets the past, a transaction's worth at a time. A version's age runs from when it was replaced, so
/// pruning goes by the batches that replaced them.
class Pruning : Queries {
 public:
  using Queries::Queries;

  /// Removes some of the versions that were replaced by `cutoff`, and of the records removed by then. False
  /// when there are none left.
  bool prune_some(FeedKey feed, Time cutoff);

  /// Deletes the batches whose versions have all been pruned.
  void prune_batches(FeedKey feed);

  /// The oldest run that has lost no version to pruning.
  RunId oldest_whole_run(FeedKey feed);

  /// The newest run stays whatever its age, and so does the one whose offers were online at
  /// `published_before`.
  void prune_runs(FeedKey feed, Time published_before, Time troubled_before, Time unchanged_before);

 private:
  void thin_spans(FeedKey feed, SpanId from, SpanId to, Time replaced_by);
  void forget(const Head& head);
};

}  // namespace pricefeed
