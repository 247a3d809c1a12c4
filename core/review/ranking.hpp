#pragma once

#include <span>
#include <stop_token>

#include "place/site_titles.hpp"
#include "settings/settings.hpp"
#include "store/review/review_queue.hpp"

namespace pricefeed {

/// Finds the products that each of these offers could be, on all cores. An offer that has a product by now,
/// or is gone, gets no rank. Call it within a transaction.
std::vector<std::optional<RankedOffer>> rank_offers(Store& store, const Settings& settings,
                                                    std::span<const DueOffer> offers, Time now,
                                                    const std::stop_token& stop);

/// The site's unmatched offers, or a shop's, by the feeds' counts.
std::int64_t count_unmatched(Store& store, const std::string& shop = "");

}  // namespace pricefeed
