#include "import/catalog/carriers.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "import/catalog/growth.hpp"
#include "model/thresholds.hpp"
#include "store/catalog/articles.hpp"

namespace pricefeed {

LargeArray<OfferWithGtin> carriers_of(Store& store, std::span<const MatchKey> keys) {
  std::map<FeedKey, std::uint64_t> ranks;
  for (const FeedState& feed : store.feeds().all()) {
    ranks.emplace(feed.key, ranks.size());
  }
  LargeArray<OfferWithGtin> carriers;
  const Records::VisitHead consider = [&](const Head& head) {
    if (const MatchKey gtin = head.keys.gtin; head.digest && std::ranges::binary_search(keys, gtin)) {
      carriers.push_back(
          {gtin, head.feed(), head.record, head.version, ranks[head.feed()] << 32 | hash_of(head.id) >> 32,
           head.match, !head.product.empty() && !is_grouped(head.match) && head.product != made_id_of(gtin)});
    }
  };
  if (std::ssize(keys) * threshold::heads_per_lookup_on_all_shelves > store.feeds().site_counts().offers) {
    for (const FeedKey feed : store.feeds().shops_changed_after(-1)) {
      store.records().for_each_head(feed, consider);
    }
  } else {
    for (const MatchKey key : keys) {
      store.records().for_each_with_key(key, consider);
    }
  }
  std::ranges::sort(carriers, {}, [](const OfferWithGtin& one) { return std::tie(one.gtin, one.order); });
  return carriers;
}

WhyNoProduct obstacle_to_product(MatchKey gtin, std::span<const OfferWithGtin> carriers,
                                 std::int64_t min_shops) {
  std::set<FeedKey> shops;
  std::ranges::transform(carriers, std::inserter(shops, shops.end()), &OfferWithGtin::feed);
  return !is_public_gtin(gtin)                                              ? WhyNoProduct::not_public
         : std::ranges::any_of(carriers, &OfferWithGtin::has_other_product) ? WhyNoProduct::other_product
         : std::ssize(shops) < min_shops                                    ? WhyNoProduct::too_few_shops
                                                                            : WhyNoProduct::none;
}

ShopDescription testimony_of(Store& store, FeedKey shop, VersionId version) {
  Article article;
  std::string category;
  StoredArticles(store).load(version, article, &category);
  return {shop, article, category};
}

std::vector<ShopDescription> testimonies_of(Store& store, std::span<const OfferWithGtin> carriers) {
  constexpr std::size_t most_per_shop = 4;
  constexpr std::size_t most = 40;
  std::vector<ShopDescription> testimonies;
  for (std::size_t at = 0; at < carriers.size() && testimonies.size() < most; ++at) {
    const OfferWithGtin& carrier = carriers[at];
    if (!is_own_pin(carrier.kind) &&
        (at < most_per_shop || carriers[at - most_per_shop].feed != carrier.feed)) {
      testimonies.push_back(testimony_of(store, carrier.feed, carrier.version));
    }
  }
  return testimonies;
}

}  // namespace pricefeed
