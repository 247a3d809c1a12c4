#pragma once

#include "feed/mapping/overlay.hpp"
#include "import/stages/head_table.hpp"

namespace pricefeed {

/// The hashes of the raw records that gave a feed's stored offers. They are a cache, in a file of their own.
/// Each is mixed with its version's id and with how the feed was read, so an entry that is outdated or
/// damaged matches nothing.
class SourceHashes {
 public:
  SourceHashes() = default;

  /// Those of a file that has just been read that way.
  SourceHashes(Store& store, const HeadTable& heads, Hash reading);

  void save(const StateFolder& folder, const std::string& feed) const;

  /// Gives the heads their saved hashes, if they are from that very `reading`.
  static void load(Store& store, const std::string& feed, Hash reading, HeadTable& heads);

 private:
  std::optional<File> file_;  ///< It has no name until it is saved.
};

/// The raw records that need no parsing, because the same bytes gave a stored offer. Threads may share it.
class KnownRecords {
 public:
  KnownRecords() = default;

  /// The offers that a supplement has a row for are left out.
  explicit KnownRecords(HeadTable& heads, const Overlays& overlays = {});

  /// Starts to fetch the memory that `find` will look at.
  void expect(Hash hash) const { index_.prefetch(hash); }

  std::optional<HeadTable::Slot> find(Hash hash) const {
    return index_.find(hash, [&](HeadTable::Slot slot) { return hashes_[slot] == hash; });
  }

 private:
  LargeArray<Hash> hashes_;  ///< By slot.
  HashIndex index_;
};

}  // namespace pricefeed
