#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "guard/options.hpp"
#include "model/offer.hpp"
#include "model/report.hpp"
#include "model/version.hpp"

namespace pricefeed {

/// The last accepted import, with which the guards compare.
struct Baseline {
  std::int64_t size = 0;
  bool ended_mid_line = false;
  std::int64_t offers = 0;
  std::int64_t matched = 0;
  std::int64_t shown = 0;  ///< Of the offers, those that are not withheld.
  std::int64_t day_high =
      0;  ///< The most that were shown in the last 24 hours, or since a loss was accepted.
};

/// What an import would do.
struct Evidence {
  std::int64_t size = 0;
  bool ended_mid_line = false;
  bool last_record_differs = false;
  Extent extent = Extent::whole;
  std::int64_t delta_size = 0;  ///< The number of records in a delta.
  std::int64_t offers = 0;
  std::int64_t shown = 0;     ///< Of the offers, those that are not withheld.
  std::int64_t vanished = 0;  ///< Removed, or without a readable price.
  std::int64_t price_jumps = 0;
  std::int64_t withheld = 0;  ///< The offers that were online, and are now withheld.
  std::int64_t fields_lost = 0;
  std::int64_t newly_unmatched = 0;  ///< New and unmatched, or among `matches_lost`.
  std::int64_t matches_lost = 0;

  /// Counts an offer's change among the price jumps and the lost fields, if it is one.
  void weigh_change(const Version& before, const Offer& after, Time now);

  /// No ratio says anything about a delta this small.
  bool is_slight() const { return extent == Extent::delta && delta_size < 10; }
};

/// Every reason to hold the import. A first import has no baseline.
std::vector<Reason> judge_feed(Evidence evidence, const std::optional<Baseline>& baseline,
                               const GuardOptions& options, bool are_jumps_waived = false);

/// Holds a catalogue that would take too many of the site's `matches` from their product.
std::optional<Reason> judge_catalog(std::int64_t undone, std::int64_t matches, const GuardOptions& options);

/// Whether so many of a shop's `offers` would be withheld that an approval of `price_jump` is about them.
bool is_general_fall(const Evidence& evidence, std::int64_t offers, const GuardOptions& options);

/// Whether an approval or a waiver of these reasons accepts that the shop has fewer offers.
bool accepts_loss(std::span<const Reason> waived);

bool loses_field(const Offer& before, const Offer& after);

}  // namespace pricefeed
