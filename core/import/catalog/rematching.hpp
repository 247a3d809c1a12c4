#pragma once

#include <stop_token>

#include "import/catalog/growth.hpp"
#include "import/place/matching.hpp"
#include "import/place/title_news.hpp"
#include "settings/settings.hpp"

namespace pricefeed {

// Matches that change without an import of their shop.

/// The stamp of a shop's bookmark while its matches by title are made as its settings say; nothing if they
/// allow none.
std::optional<Hash> title_matches_stamp(Store& store, const ShopSettings& shop);

/// Places the shop's offers whose match a title decides: all of them, or those that the news concern. Call it
/// within a transaction.
Placements place_by_title(Store& store, const ShopSettings& shop, const TitleNews* news, Time now,
                          const std::stop_token& stop);

/// Brings the matches up to date with the brands' names, the made products, the catalogue, the other shops
/// and `by_title`.
Growth refresh_matching(Store& store, const Settings& settings, const Clock& clock,
                        const std::stop_token& stop);

}  // namespace pricefeed
