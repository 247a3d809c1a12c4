#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time/time.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// One commit's share of the change stream.
struct StreamBatch : Batch {
  FeedKey feed = 0;
  Position position = 0;
  Time stamp{};
  bool is_touch = false;  ///< It has no versions of its own, and names some whose published form has changed.
};

/// The batches in the order of their commits. Where no feed is given, all are meant.
class Stream : Queries {
 public:
  using Queries::Queries;

  /// Differs from that of the database which this one is a backup of.
  std::int64_t epoch();
  void renew_epoch();

  /// A random number that a backup of this database has too.
  std::int64_t installation();

  /// Gives a batch its place. No position is given twice, also not by a copy of the database.
  Position next_position();
  Position last_position(std::optional<FeedKey> feed);

  /// Whether this database has had the feed at that position.
  bool has_position(FeedKey feed, Position position);

  /// The feeds that pruning has taken something from which came after that position.
  std::vector<std::string> pruned_after(Position position);

  /// The first at that position or later.
  std::optional<StreamBatch> batch_from(std::optional<FeedKey> feed, Position position);
  std::vector<VersionId> versions_in(const StreamBatch& batch, VersionId after, std::int64_t most);
  std::vector<std::string> feeds_changed_after(Position position);

  /// The feed's records that were touched after that position, in their order.
  std::vector<RecordNumber> touched_after(FeedKey feed, Position position);

  /// Puts current versions on the stream again. Returns their batch, or 0 if there are none.
  BatchId touch(FeedKey feed, std::vector<VersionId> versions, Time now);

  /// Whether `touch_what_is_due` has work.
  bool is_anything_due();

  /// Touches each offer whose sale has started or ended, whose grace has run out, or whose shop has expired
  /// or come back, since it was last called.
  void touch_what_is_due();
};

}  // namespace pricefeed
