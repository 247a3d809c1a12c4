#include "catalog/carriers.hpp"

#include <algorithm>

#include "catalog/growth.hpp"
#include "store/articles.hpp"

namespace pricefeed {

LargeArray<Carrier> carriers_of(Store& store, std::span<const MatchKey> keys) {
  constexpr std::int64_t heads_scanned_per_lookup = 400;
  LargeArray<Carrier> carriers;
  const auto visitor_for = [&](FeedKey feed) -> Records::VisitHead {
    return [&, feed](const Head& head) {
      if (const MatchKey gtin = head.keys.gtin; head.digest && std::ranges::binary_search(keys, gtin)) {
        carriers.push_back({gtin, feed, head.version, head.match.kind,
                            head.match.found() && head.match.product != made_id_of(gtin)});
      }
    };
  };
  if (std::ssize(keys) * heads_scanned_per_lookup > store.feeds().site_counts().offers) {
    for (const FeedKey feed : store.feeds().shops_changed_after(-1)) {
      store.records().for_each_head(feed, visitor_for(feed));
    }
  } else {
    Records::HeadNames names;
    for (const MatchKey key : keys) {
      store.records().find_by_key(key, names);
    }
    for (const auto& [feed, ids] : names) {
      for (const std::string& id : ids) {
        store.records().visit_head(feed, id, visitor_for(feed));
      }
    }
  }
  std::ranges::sort(carriers, {},
                    [](const Carrier& one) { return std::tie(one.gtin, one.feed, one.version); });
  return carriers;
}

CarriedOffer offer_of(Store& store, const Carrier& carrier) {
  Version version;
  if (!store.records().load_without_texts(carrier.version, version)) {
    return {};
  }
  return {version.offer.id,
          store.records().head(carrier.feed, version.offer.id).value_or(StoredHead{}).product};
}

Obstacle obstacle_to_product(MatchKey gtin, std::span<const Carrier> carriers) {
  return !is_public_gtin(gtin)                                               ? Obstacle::not_public
         : std::ranges::any_of(carriers, &Carrier::has_other_product)        ? Obstacle::other_product
         : carriers.empty() || carriers.front().feed == carriers.back().feed ? Obstacle::one_shop
                                                                             : Obstacle::none;
}

std::vector<Testimony> testimonies_of(Store& store, std::span<const Carrier> carriers) {
  constexpr std::size_t most_per_shop = 4;
  constexpr std::size_t most = 40;
  std::vector<Testimony> testimonies;
  Article article;
  std::string category;
  for (std::size_t at = 0; at < carriers.size() && testimonies.size() < most; ++at) {
    if (!carriers[at].has_other_product &&
        (at < most_per_shop || carriers[at - most_per_shop].feed != carriers[at].feed) &&
        StoredArticles(store).load(carriers[at].version, article, &category)) {
      testimonies.push_back({carriers[at].feed, article.title, article.brand, category});
    }
  }
  return testimonies;
}

}  // namespace pricefeed
