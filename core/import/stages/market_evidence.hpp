#pragma once

#include "import/stages/job.hpp"
#include "model/placement.hpp"
#include "rules/guard/evidence.hpp"

namespace pricefeed {

// What the other shops' prices say about a feed as a whole.

/// Counts the placed offers that leave the market. A new shop is also checked for prices that lack VAT.
void weigh_market(const ImportJob& job, const Placements& offers, bool is_new_shop, Evidence& evidence);

/// If the operator has accepted the feed's prices, this releases those that are off the market as most of
/// them are, and not a slip among them. `reasons` are those of `judge_prices`. Returns whether any offer has
/// to be placed again.
bool release_accepted_prices(const ImportJob& job, Placements& offers, std::span<const Reason> reasons);

}  // namespace pricefeed
