#pragma once

#include <optional>
#include <vector>

#include "fetch/feed_file.hpp"
#include "import/matching.hpp"

namespace pricefeed {

/// The number that moves when another feed's commit could change this one's verdict.
std::int64_t generation_for(Store& store, const ShopSettings& shop);

/// What a file would do to a feed: processed, matched and judged, and ready to be published.
class Proposal {
 public:
  /// `process` compares the file with what is stored, and may throw.
  Proposal(Store& store, const ShopSettings& shop, FeedState state, const ImportOptions& options, Time now,
           const std::function<Diff()>& process);

  /// Matches and guards, inside a transaction. Called again, it does so only if another commit has moved what
  /// they rest on.
  void assess();

  /// Published, unchanged or held. The import is held unless `waived` and the shop's waivers cover all its
  /// reasons.
  Report report(std::span<const Reason> waived) const;

  /// From then on the same file would give another report.
  Time valid_until(Outcome outcome) const;

  /// Makes the staged versions current, and brings `state` in line.
  void publish(const Report& report, FeedState& state);

  CatalogChanges take_catalog_changes() { return std::move(diff_.catalog_changes); }

 private:
  std::vector<Reason> waivers() const;
  void write_heads();
  std::optional<Time> deadline_of(Ledger::Slot slot) const;

  Store& store_;
  const ShopSettings& shop_;
  FeedState before_;
  Time now_;
  const CatalogChanges* pending_;
  std::int64_t generation_;  ///< Not later than the one that the ledger was read in.
  bool assessed_ = false;
  High day_high_;
  std::int64_t shown_before_;  ///< The offers that were not withheld.
  Diff diff_;
  std::optional<OfferMatches> matches_;
  std::vector<Reason> reasons_;
};

}  // namespace pricefeed
