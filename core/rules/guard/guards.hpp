#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/report.hpp"
#include "rules/guard/evidence.hpp"
#include "rules/guard/options.hpp"

namespace pricefeed {

/// The last accepted import, with which the guards compare.
struct Baseline {
  std::int64_t size = 0;
  bool ended_mid_line = false;
  std::int64_t offers = 0;
  std::int64_t matched = 0;
  std::int64_t shown = 0;  ///< Of the offers, those that are not withheld.
  /// The most that were shown in the last 24 hours, or since a loss was accepted.
  std::int64_t day_high = 0;
  std::int64_t available = 0;  ///< Of the offers, those that are not out of stock.
};

/// Every reason to hold the import. A first import has no baseline.
std::vector<Reason> judge_feed(const Evidence& evidence, const std::optional<Baseline>& baseline,
                               const GuardOptions& options, std::span<const Reason> waivers = {});

/// Those of them that a supplement has to pass too: it is whole, is not older than the last, and can be read.
std::vector<Reason> judge_delivery(const Evidence& evidence, const Baseline& before,
                                   const GuardOptions& options);

/// Holds a catalogue that would take too many of the site's `matches` from their product.
std::optional<Reason> judge_catalog(std::int64_t undone, std::int64_t matches, const GuardOptions& options);

/// Whether so many of a shop's `offers` would be withheld that an approval of `price_jump` is about them.
bool is_general_jump(const Evidence& evidence, std::int64_t offers, const GuardOptions& options);

/// Whether an approval or a waiver of these reasons accepts that the shop has fewer offers.
bool accepts_loss(std::span<const Reason> waived);

/// Whether the prices that are off the market hold the feed, unless more offers turn out to be comparable.
bool may_be_off_market(const Evidence& evidence, const GuardOptions& options);

/// Only the guards whose approval or waiver accepts prices that are far from the market. The shop had so many
/// `offers`.
std::vector<Reason> judge_prices(const Evidence& evidence, std::int64_t offers, const GuardOptions& options);

}  // namespace pricefeed
