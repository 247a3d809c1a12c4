#pragma once

#include <array>
#include <future>
#include <vector>

#include "store/store.hpp"

namespace pricefeed {

/// A row of `versions` that waits to be written. Its texts are in its load.
struct StagedVersion {
  VersionId id;
  VersionId previous;
  VersionId texts_in;
  std::int64_t number;
  bool deleted;
  Money price;
  std::optional<Money> regular_price;
  Sale sale;
  std::optional<Money> shipping;
  std::optional<std::int64_t> stock;
  Size content;
  std::array<std::uint32_t, 18> text_bounds{};
};

/// Writes a feed's new versions as one batch, which no reader sees until a commit points heads into it.
/// It uses short transactions, so that other shops get their turn. With many versions, it writes on a second
/// thread.
class VersionStager : Queries {
 public:
  /// It takes at most `most` versions. The caller holds the feed's lock.
  VersionStager(Store& store, FeedKey feed, std::int64_t most);

  /// Removes the versions and records that were staged for the feed and never committed.
  static void discard_staged(Store& store, FeedKey feed);

  /// `before` is the version that it follows, if any. Returns the new version's id.
  VersionId add(const Offer& offer, const Version* before, bool deleted);

  /// Which of its record's versions the last one added is, counted from 1.
  std::int64_t last_number() const { return last_number_; }

  /// Returns when all is written.
  void finish();

  /// The batch of the staged versions; 0 when none was added.
  BatchId batch() const { return batch_.id; }

 private:
  struct Load {
    std::vector<StagedVersion> versions;
    std::string texts;  ///< Those of all the versions, one after the other.

    void write_to(Store& store);
  };

  void open_batch();
  bool is_writer_idle() const;
  void wait_for_writer();

  FeedKey feed_;
  std::int64_t most_;

  bool has_late_versions_;
  std::int64_t last_number_ = 0;
  Batch batch_;
  VersionId next_ = 0;
  Load filling_;
  Load writing_;
  std::optional<Store> writers_store_;
  std::future<void> written_;  ///< Last, so that it is waited for before the rest is destroyed.
};

}  // namespace pricefeed
