#pragma once

#include <cstdint>

#include "import/head_table.hpp"
#include "memory/large_array.hpp"

namespace pricefeed {

/// A record that has a new version: added, changed or removed.
struct Change {
  HeadTable::Slot slot;
  std::uint32_t article;  ///< Its number in the diff's `articles`, or 0.
  MatchKeys keys;
  std::uint64_t sort_key = 0;  ///< Eight bytes of its id, so that sorting seldom has to look the id up.
};

void sort_by_id(LargeArray<Change>& changes, const HeadTable& heads);

inline void count_fate(Counts& counts, HeadTable::Fate fate) {
  counts.added += fate == HeadTable::Fate::added ? 1 : 0;
  counts.changed += fate == HeadTable::Fate::changed ? 1 : 0;
  counts.removed += fate == HeadTable::Fate::removed ? 1 : 0;
}

}  // namespace pricefeed
