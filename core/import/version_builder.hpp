#pragma once

#include "import/chunk_mapper.hpp"
#include "import/diff.hpp"
#include "import/job.hpp"
#include "import/price_baselines.hpp"
#include "match/brand_aliases.hpp"
#include "store/version_stager.hpp"

namespace pricefeed {

/// Makes a new version of each record that the differ has found changed: it has the price policy judge it,
/// stages it, and notes in the diff what the later stages need of it.
class VersionBuilder {
 public:
  using Slot = HeadTable::Slot;

  /// `most_records` bounds the number that it is given. `releases_prices` withholds no price that was not
  /// withheld before.
  VersionBuilder(const ImportJob& job, const FeedState& feed, Diff& diff, std::int64_t most_records,
                 bool releases_prices = false);

  /// Takes a record that has won its slot, whether or not it differs from the stored one.
  void take(Slot slot, const MappedRecord& record);

  /// Takes an earlier version that is put back, with the hold that it had. `current` is the slot's stored
  /// version, and is used up.
  void restore(Slot slot, Version& current, const Version& past);
  void remove(Slot slot);

  /// Waits until all versions are staged, and completes the diff's counts.
  void finish();

 private:
  void load_current(Slot slot);
  std::optional<PriceHold> judge_prices(Slot slot, const Offer& offer);
  bool is_a_correction(const Offer& offer, const PriceHold& hold);
  PriceChange price_change(Slot slot, const Offer& offer, bool is_jump);

  void stage_if_different(Slot slot, const Offer& offer, MatchKeys keys, std::optional<PriceHold> hold);
  void stage(Slot slot, const Offer& offer, MatchKeys keys, std::optional<PriceHold> hold);

  const ImportJob& job_;
  const FeedState& feed_;
  Diff& diff_;
  bool releases_prices_;
  bool keeps_articles_;
  bool has_made_products_;
  bool has_market_;
  BrandAliases aliases_;
  PriceBaselines baselines_;
  PriceTimeline timeline_;
  std::optional<VersionStager> stager_;  ///< A dry run has none.
  Version loaded_;
  const Version* current_ = nullptr;  ///< Of the record at hand; null when it has none.
};

}  // namespace pricefeed
