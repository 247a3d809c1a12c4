#pragma once

#include <vector>

#include "store/head_stager.hpp"
#include "store/head_updater.hpp"
#include "store/records.hpp"

namespace pricefeed {

/// The one way to change a feed's heads. It keeps the feed's counts, the change stream and the list of stale
/// products right. It is used inside a write transaction, and `finish` is called last.
class RecordWriter : Queries {
 public:
  /// How a record stood before it was written.
  struct Before {
    Presence presence = Presence::absent;
    bool is_matched = false;
  };

  /// `expected` says how many of a shop's heads will be written, so that it can prepare for many.
  RecordWriter(Store& store, FeedKey feed, Time now, std::int64_t expected = 0);

  /// Points a head at a staged version. It is quickest in the order of the ids. The texts stay valid until
  /// `finish`.
  void put(const Head& head, Before before);

  /// Takes the place of `put` for heads that are staged.
  void adopt(const StagedHeads& staged);

  /// For a record whose version and match stay: writes its source hash, and until when it lingers.
  void keep(const Head& head, Before before);

  void set_match(std::string_view id, const StoredHead& before, const Match& match);

  /// Whether the published form of any record has changed without a new version.
  bool has_touched_any() const { return !touched_.empty(); }

  /// Commits the staged versions that `put` has pointed at, if there are any.
  void finish(BatchId batch = 0, RunId run = 0, std::optional<Time> stamp = {});

 private:
  void count(Presence presence, bool is_matched, int step);
  std::int64_t shelf();
  void set_shelf(std::int64_t shelf);
  void insert_added();
  void mark_former_product(std::string_view id);

  FeedKey feed_;
  Time now_;
  std::int64_t expected_;
  bool marks_products_;
  bool is_catalog_;
  HeadUpdater updater_;
  std::vector<std::string_view> changed_products_;
  std::optional<std::int64_t> shelf_;
  bool has_written_ = false;
  bool has_dropped_index_ = false;
  std::vector<Head> added_;
  std::vector<VersionId> touched_;  ///< Their published form has changed without a new version.
  std::int64_t more_offers_ = 0;
  std::int64_t more_matched_ = 0;
};

}  // namespace pricefeed
