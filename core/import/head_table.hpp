#pragma once

#include <map>
#include <optional>

#include "mapping/overlay.hpp"
#include "memory/hash_index.hpp"
#include "memory/text_pool.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A feed's heads in memory, at some 70 bytes each: how they are stored, and what an import does to them.
class HeadTable {
 public:
  using Slot = HashIndex::Row;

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
    Presence stored = Presence::absent;
    Fate fate = Fate::unseen;
    bool matched = false;  ///< As stored.
    bool withheld = false;
    bool is_made = false;  ///< A product that was made here, so it stays when the catalogue's feed lacks it.
    std::uint8_t gtin_digits = 0;  ///< Of its new version.

    bool is_live() const { return stored >= Presence::lingering; }
    bool is_claimed() const { return fate >= Fate::same && fate <= Fate::changed; }
    bool needs_version() const { return fate >= Fate::added; }
  };

  /// For a whole import it loads all the feed's heads, and for a delta each one when it is first asked for.
  HeadTable(Store& store, FeedKey feed, Extent extent);
  explicit HeadTable(std::span<const Head> heads);

  Extent extent() const { return load_one_ ? Extent::delta : Extent::whole; }

  /// How many of its usable records were withheld when they were loaded.
  std::int64_t withheld_as_stored() const { return withheld_as_stored_; }

  std::optional<Slot> find(std::string_view wanted);

  /// Like `find`, but for a delta it loads nothing.
  std::optional<Slot> find_loaded(std::string_view wanted) const;

  Slot find_or_add(std::string_view id);

  Entry& operator[](Slot slot) { return entries_[slot]; }
  const Entry& operator[](Slot slot) const { return entries_[slot]; }
  Slot size() const { return static_cast<Slot>(entries_.size()); }
  std::string_view id(Slot slot) const { return ids_[entries_[slot].id]; }

  /// The head as the import leaves it, without its match and keys.
  Head head(Slot slot) const;

  /// When the grace of a stored record ends; nothing unless it lingers.
  std::optional<Time> lingers_until(Slot slot) const;

  /// When each record whose price is or was unreadable goes offline.
  std::map<Slot, Time> deadlines;

 private:
  void append(const Head& head);
  void index_all();

  std::function<void(std::string_view id, const Records::VisitHead&)> load_one_;
  std::function<bool(std::string_view id)> is_made_;
  LargeArray<Entry> entries_;
  TextPool ids_;
  HashIndex by_id_;
  std::int64_t withheld_as_stored_ = 0;
};

/// The raw records that need no parsing, because the same bytes gave a stored offer. Threads may share it.
class KnownRecords {
 public:
  KnownRecords() = default;
  /// It knows none unless the feed was last read with that very `reading`.
  /// The offers that a supplement has a row for are left out.
  KnownRecords(const HeadTable& heads, const FeedState& feed, Hash reading, const Overlays& overlays = {});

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
