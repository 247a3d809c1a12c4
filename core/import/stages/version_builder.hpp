#pragma once

#include "import/stages/chunk_mapper.hpp"
#include "import/stages/diff.hpp"
#include "import/stages/job.hpp"
#include "rules/match/keys.hpp"
#include "store/records/timeline.hpp"
#include "store/records/version_stager.hpp"

namespace pricefeed {

/// Stages a new version of each record that the differ has found changed, and notes in the diff what has to
/// be placed.
class VersionBuilder {
 public:
  using Slot = HeadTable::Slot;

  /// `most_records` bounds the number that it is given.
  VersionBuilder(const ImportJob& job, const FeedState& feed, HeadTable& heads, Diff& diff,
                 std::int64_t most_records);

  /// Takes a record that has won its slot, whether or not it differs from the stored one.
  void take(Slot slot, const MappedRecord& record);

  /// Saves `take` from reading the slot's stored version, which the caller has at hand. That is used up.
  void provide(Version& current) { std::swap(loaded_, current); }

  void remove(Slot slot);

  /// Waits until all versions are staged, and completes the diff.
  void finish();

 private:
  Placement& stage(Slot slot, const Offer& offer);
  Placement& keep(Slot slot, Time lingers_until);
  void compare_words(Placement& placed, const Offer& offer);
  void compare_prices(Placement& placed, const Offer& offer);

  const ImportJob& job_;
  const FeedState& feed_;
  HeadTable& heads_;
  Diff& diff_;
  Placements& placements_ = diff_.records;
  bool keeps_words_;
  bool has_made_products_;
  BrandAliases aliases_;
  Timeline timeline_;
  std::optional<VersionStager> stager_;  ///< A dry run has none.
  VersionId staged_ = 0;                 ///< How many.
  Version loaded_;                       ///< The stored version of the record at hand.
};

}  // namespace pricefeed
