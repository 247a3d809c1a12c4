#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "base/memory/hash_index.hpp"
#include "base/memory/large_array.hpp"
#include "base/memory/text_pool.hpp"
#include "model/placement.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A feed's heads in memory: how they are stored, and what an import does to them. A re-import needs few of
/// their ids, so those are read only when they are asked for.
class HeadTable {
 public:
  using Slot = HashIndex::Row;

  enum class Fate : std::uint8_t {
    unseen,
    unreadable,  ///< Seen so far only with a price that cannot be read.
    same,
    added,
    changed,
    removed,
  };

  struct Entry {
    TextPool::Ref id{};
    VersionId version = 0;
    Hash digest = 0;
    Hash source_hash =
        0;  ///< Of the raw record that gave this version; 0 if that has to be parsed each time.
    std::uint32_t serial = 0;  ///< The lower half of its record's number.
    Presence stored = Presence::absent;
    Fate fate = Fate::unseen;
    bool is_absurd = false;  ///< Its own last price withholds it, which each import judges again.
    bool is_made = false;  ///< A product that was made here, so it stays when the catalogue's feed lacks it.

    bool is_live() const { return stored >= Presence::lingering; }
    bool is_claimed() const { return fate >= Fate::same && fate <= Fate::changed; }
    bool needs_version() const { return fate >= Fate::added; }
  };

  /// For a whole import it loads all the feed's heads, and for a delta each one when it is first asked for.
  /// It keeps the ids in `ids`, which placements can then share.
  HeadTable(Store& store, FeedKey feed, Extent extent, TextPool& ids);
  HeadTable(std::span<const Head> heads, TextPool& ids);

  Extent extent() const { return extent_; }

  std::optional<Slot> find(std::string_view wanted);
  Slot find_or_add(std::string_view id);

  Entry& operator[](Slot slot) { return entries_[slot]; }
  const Entry& operator[](Slot slot) const { return entries_[slot]; }
  Slot size() const { return static_cast<Slot>(entries_.size()); }
  RecordNumber record(Slot slot) const { return records_of(feed_) + entries_[slot].serial; }

  /// The text is valid until the next call of this or of `find`.
  std::string_view id(Slot slot);

  /// Adds a placement for the slot's new version. A new record gets its number from `sort`.
  Placement& place_version(Slot slot, Placements& placements);

  /// Numbers the new records in the order of their ids, and sorts the placements. `find` is of no use
  /// afterwards.
  void sort(Placements& placements);

  /// When each record whose price is or was unreadable goes offline.
  std::map<Slot, Time> deadlines;

 private:
  void append(const Standing& head);
  void name(Slot slot, std::string_view id);
  bool may_look_up();
  std::optional<Slot> find_among_stored(std::string_view id) const;
  std::optional<Slot> load(std::string_view id);

  Store* store_ = nullptr;
  FeedKey feed_ = 0;
  Extent extent_ = Extent::whole;
  LargeArray<Entry>
      entries_;  ///< In a whole import, the stored ones come first, in the order of their numbers.
  Slot stored_count_ = 0;
  std::int64_t lookups_ = 0;
  bool has_all_ids_ = false;
  TextPool& ids_;
  HashIndex by_id_;
};

}  // namespace pricefeed
