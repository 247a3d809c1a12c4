#pragma once

#include <string>
#include <vector>

#include "import/stages/known_records.hpp"
#include "import/stages/open_doubts.hpp"
#include "model/placement.hpp"
#include "rules/guard/guards.hpp"
#include "rules/match/catalog_changes.hpp"

namespace pricefeed {

/// What the guards and the report are told of a delivery.
struct Findings {
  Counts counts{};
  Evidence evidence{};
  std::vector<Warning> warnings{};
  Hash digest = 0;           ///< Of the changes, in any order.
  Time valid_until = never;  ///< When the same file would next give another result.

  void count(HeadTable::Fate fate) {
    counts.added += fate == HeadTable::Fate::added ? 1 : 0;
    counts.changed += fate == HeadTable::Fate::changed ? 1 : 0;
    counts.removed += fate == HeadTable::Fate::removed ? 1 : 0;
  }

  bool has_changes() const { return counts.added + counts.changed + counts.removed > 0; }
};

/// How a delivery differs from what is stored. The new versions are staged, and all else is here. Its
/// findings are those from before the offers are placed.
struct Diff : Findings {
  Placements records{};
  CatalogChanges catalog_changes{};    ///< Only for the catalogue.
  std::vector<std::string> parts{""};  ///< The names of its files, pages or sheets.
  std::size_t part = 0;                ///< The one that is being read.
  Gaps gaps{};                         ///< Of the whole shop, afterwards.

  // Only a file has these.
  AcceptedFile file{""};
  SourceHashes hashes{};
  std::vector<std::string> source_fields{};  ///< Sorted.
  OpenDoubts doubts{};

  // Only a push has these.
  std::optional<Time> stamp{};            ///< The time that the sender gave.
  std::vector<std::string> reasserted{};  ///< The ids that it sends or deletes to no effect.
  bool starts_afresh = false;  ///< The shop had stopped pushing, so this push replaces all its offers.
};

}  // namespace pricefeed
