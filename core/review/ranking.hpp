#pragma once

#include <span>
#include <stop_token>

#include "catalog/site_titles.hpp"
#include "settings/settings.hpp"
#include "store/review_queue.hpp"

namespace pricefeed {

/// Finds the products that each of these offers could be, on all cores. It leaves out an offer that has a
/// product by now, or is gone. Call it within a transaction.
std::vector<RankedOffer> rank_offers(Store& store, const Settings& settings,
                                     std::span<const OfferName> offers, Time now,
                                     const std::stop_token& stop);

/// The site's unmatched offers, or a shop's, by the feeds' counts.
std::int64_t count_unmatched(Store& store, const std::string& shop = "");

/// Whether the site has too many unmatched offers or products to rank them whenever someone asks.
bool needs_queue(Store& store);

}  // namespace pricefeed
