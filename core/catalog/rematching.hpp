#pragma once

#include <stop_token>

#include "catalog/growth.hpp"
#include "catalog/offer_matcher.hpp"
#include "catalog/title_news.hpp"
#include "settings/settings.hpp"

namespace pricefeed {

// Matches that change without an import of their shop.

/// Gives a stored offer the product that it should have now. The caller holds the feed's lock and a write
/// transaction.
void rematch(Store& store, FeedKey feed, const std::string& id, const SiteTitles& titles,
             std::optional<float> threshold, Time now);

/// The stamp of a shop's bookmark while its matches by title are made as its settings say; nothing if they
/// allow none.
std::optional<Hash> title_matches_stamp(Store& store, const ShopSettings& shop);

struct NewMatch {
  std::string id;
  MatchKind kind{};
  std::string product{};
};

/// How a shop's stored offers would change if they were matched by title again: all of them, or those that
/// the news concern. Call it within a transaction.
std::vector<NewMatch> changes_by_title(Store& store, const ShopSettings& shop, const TitleNews* news,
                                       Time now, const std::stop_token& stop);

/// Brings the matches up to date with the brands' names, the made products, the catalogue, the other shops
/// and `by_title`.
Growth refresh_matching(Store& store, const Settings& settings, const Clock& clock,
                        const std::stop_token& stop);

}  // namespace pricefeed
