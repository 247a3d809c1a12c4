#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "guard/options.hpp"
#include "model/offer.hpp"
#include "model/report.hpp"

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
  std::int64_t pushed = 0;  ///< The records of a push; none for a file.
  std::int64_t offers = 0;
  std::int64_t shown = 0;     ///< Of the offers, those that are not withheld.
  std::int64_t vanished = 0;  ///< Removed, or without a readable price.
  std::int64_t price_jumps = 0;
  std::int64_t withheld = 0;  ///< Of the offers that were online.
  std::int64_t fields_lost = 0;
  std::int64_t newly_unmatched = 0;  ///< New and unmatched, or among `matches_lost`.
  std::int64_t matches_lost = 0;

  /// No ratio says anything of a push this small.
  bool is_slight() const { return pushed > 0 && pushed < 10; }
};

/// Every reason to hold the import. A first import has no baseline.
std::vector<Reason> judge(const Evidence& evidence, const std::optional<Baseline>& baseline,
                          const GuardOptions& options);

/// Holds a catalogue that would take too many of the site's `matches` from their product.
std::optional<Reason> judge_catalog(std::int64_t undone, std::int64_t matches, const GuardOptions& options);

/// Whether so many of a shop's `offers` would be withheld that an approval of `price_jump` is about them.
bool is_general_fall(const Evidence& evidence, std::int64_t offers, const GuardOptions& options);

/// Whether an approval or a waiver of these reasons accepts that the shop has fewer offers.
bool accepts_loss(std::span<const Reason> waived);

bool is_price_jump(const Offer& before, const Offer& after, Time now);
bool loses_field(const Offer& before, const Offer& after);

}  // namespace pricefeed
