#pragma once

#include <span>

#include "import/stages/differ.hpp"
#include "import/stages/stages.hpp"
#include "import/stages/version_builder.hpp"

namespace pricefeed {

/// Reads what the guards will compare with.
Comparison start_comparison(const ImportJob& job);

/// Puts slots in the order in which each page of their stored versions is read only once.
void sort_by_version(std::span<HeadTable::Slot> slots, const HeadTable& heads);

/// Sends each record through the differ, and on to the version builder.
struct DiffStage {
  /// `most_records` bounds the number that it is given.
  DiffStage(const ImportJob& import, Comparison& comparison, std::int64_t most_records);

  void take(const MappedRecord& record);

  /// Removes the offers that no record has claimed, and waits until all is staged.
  void finish();

  const ImportJob& job;
  HeadTable heads;
  RecordComparer differ;
  VersionBuilder builder;
};

}  // namespace pricefeed
