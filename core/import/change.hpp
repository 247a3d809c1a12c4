#pragma once

#include <cstdint>

#include "import/ledger.hpp"
#include "model/large_array.hpp"

namespace pricefeed {

/// A record that has a new version: added, changed or removed.
struct Change {
  Ledger::Slot slot;
  std::uint32_t article;  ///< Its number in the diff's `articles`, or 0.
  MatchKeys keys;
  std::uint64_t sort_key = 0;  ///< Eight bytes of its id, so that sorting seldom has to look the id up.
};

void sort_by_id(LargeArray<Change>& changes, const Ledger& ledger);

}  // namespace pricefeed
