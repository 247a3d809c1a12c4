#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "model/hash_index.hpp"
#include "model/text_pool.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A feed's records in memory, at some 70 bytes each: as they are stored, and what the new file does to them.
class Ledger {
 public:
  using Slot = HashIndex::Row;

  enum class Stored : std::uint8_t { absent, removed, lingering, online };

  enum class Fate : std::uint8_t {
    unseen,
    unreadable,  ///< Seen so far only with a price that cannot be read.
    same,
    rewritten,  ///< The same values from other bytes.
    added,
    changed,
    removed,
  };

  struct Entry {
    TextPool::Ref id;
    VersionId version = 0;
    Hash digest = 0;
    Hash source_hash = 0;
    Stored stored = Stored::absent;
    Fate fate = Fate::unseen;
    bool matched = false;  ///< As stored.
    bool withheld = false;

    bool is_live() const { return stored >= Stored::lingering; }
    bool is_claimed() const { return fate >= Fate::same && fate <= Fate::changed; }
  };

  enum class Extent : std::uint8_t {
    whole,
    on_demand,  ///< It holds only the records that were asked for, as suits a push.
  };

  Ledger(Store& store, const FeedState& feed, Extent extent);

  bool is_whole() const { return extent_ == Extent::whole; }

  /// Of the usable offers that it holds.
  std::int64_t withheld_as_stored() const { return withheld_as_stored_; }

  std::optional<Slot> find(std::string_view wanted);

  /// The live record that these bytes gave before.
  std::optional<Slot> find_source(Hash source_hash) const;

  Slot add(std::string_view id);

  /// Starts to fetch what `find` will look at first.
  void expect(std::string_view id) const { by_id_.prefetch(hash_of(id)); }

  /// The same for `find_source`, which takes two steps: this call makes the second for the hash before.
  void expect_source(Hash source_hash);

  /// Frees what only reading a file needs.
  void forget_sources() { by_source_ = {}; }

  Entry& operator[](Slot slot) { return entries_[slot]; }
  const Entry& operator[](Slot slot) const { return entries_[slot]; }
  Slot size() const { return static_cast<Slot>(entries_.size()); }
  std::string_view id(Slot slot) const { return ids_[entries_[slot].id]; }

  /// When each lingering offer goes offline.
  std::map<Slot, Time> deadlines;

 private:
  void take(const HeadState& head);

  Store* store_;
  FeedKey feed_;
  Extent extent_;
  LargeArray<Entry> entries_;
  TextPool ids_;
  HashIndex by_id_;
  HashIndex by_source_;
  Hash expected_source_ = 0;
  std::int64_t withheld_as_stored_ = 0;
};

}  // namespace pricefeed
