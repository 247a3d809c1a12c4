#pragma once

#include <vector>

#include "store/store.hpp"

namespace pricefeed {

/// Appends an import's new versions in short transactions, so that other shops get their turn to write.
class Stager {
 public:
  /// In a dry run it drops what it is given.
  Stager(Store& store, FeedKey feed, bool dry_run) : store_(store), feed_(feed), dry_run_(dry_run) {}

  /// `before` is the version that it follows, if any. Returns the new version's id.
  VersionId add(const Offer& offer, const Version* before, bool deleted, std::optional<Money> withheld_from);
  void flush();

  /// 0 when nothing was added.
  BatchId batch() const { return batch_; }

 private:
  Store& store_;
  FeedKey feed_;
  bool dry_run_;
  BatchId batch_ = 0;
  VersionId next_ = 0;
  std::vector<Version> waiting_;  ///< Its first `count_` are; the rest only keep their memory.
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

/// Removes what imports of this feed have staged and not committed. The caller holds the feed's lock.
void sweep(Store& store, FeedKey feed);

}  // namespace pricefeed
