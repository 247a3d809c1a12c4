#pragma once

#include <stop_token>
#include <string>

#include "catalog/offer_matcher.hpp"
#include "settings/settings.hpp"

// Matches that change without an import of their shop.

namespace pricefeed {

/// Gives a stored offer the product that it should have now. The caller holds the feed's lock and a write
/// transaction.
void rematch(Store& store, FeedKey feed, const std::string& id, OfferMatcher& matcher, Time now);

/// Gives the products the keys of their brands' other names if those have changed, and matches by title again
/// each shop for which the catalogue or `by_title` has.
void refresh_matching(Store& store, const Settings& settings, const Clock& clock,
                      const std::stop_token& stop);

}  // namespace pricefeed
