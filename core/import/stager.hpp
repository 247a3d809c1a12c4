#pragma once

#include <future>
#include <vector>

#include "store/store.hpp"

namespace pricefeed {

/// Appends an import's new versions in short transactions, so that other shops get their turn to write. When
/// there are many, it does so on a second thread and connection while the feed is read on.
class Stager {
 public:
  /// It takes at most `most` versions. In a dry run it drops them.
  Stager(Store& store, FeedKey feed, std::int64_t most, bool dry_run)
      : store_(store),
        feed_(feed),
        most_(most),
        dry_run_(dry_run),
        has_late_versions_(store.backdated().has_any(feed)) {}

  /// `before` is the version that it follows, if any. Returns the new version's id.
  VersionId add(const Offer& offer, const Version* before, bool deleted, std::optional<PriceHold> hold);

  /// The number that the last one added has among its record's versions.
  std::int64_t last_number() const { return last_number_; }

  /// Returns when all is written.
  void finish();

  /// 0 when nothing was added.
  BatchId batch() const { return batch_.id; }

 private:
  struct Load {
    std::vector<Version> versions;  ///< Its first `count` are to be written; the rest only keep their memory.
    std::size_t count = 0;
    std::size_t bytes = 0;

    void write_to(Store& store);
  };

  bool is_writer_idle() const;
  void wait_for_writer();

  Store& store_;
  FeedKey feed_;
  std::int64_t most_;
  bool dry_run_;
  bool has_late_versions_;
  std::int64_t last_number_ = 0;
  Batch batch_;
  VersionId next_ = 0;
  Load filling_;
  Load writing_;
  std::optional<Store> writers_store_;
  std::future<void> written_;  ///< Last, so that it is waited for before the rest is destroyed.
};

/// Removes what imports of this feed have staged and not committed. The caller holds the feed's lock.
void sweep(Store& store, FeedKey feed);

}  // namespace pricefeed
