#pragma once

#include <span>

#include "base/memory/large_array.hpp"
#include "rules/match/consensus.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A live offer with a GTIN.
struct OfferWithGtin {
  MatchKey gtin;
  FeedKey feed;
  RecordNumber record;
  VersionId version;
  std::uint64_t order;  ///< By the names of the shop and the offer, so the same on any site.
  MatchKind kind;
  bool has_other_product;  ///< So the catalogue has the article, though not under this GTIN.
};

/// The offers that have one of the sorted keys as their GTIN, by key and then by shop.
LargeArray<OfferWithGtin> carriers_of(Store& store, std::span<const MatchKey> keys);

/// What keeps a GTIN from becoming a product, whatever its carriers' titles are.
enum class WhyNoProduct : std::uint8_t { none, not_public, other_product, too_few_shops };
WhyNoProduct obstacle_to_product(MatchKey gtin, std::span<const OfferWithGtin> carriers,
                                 std::int64_t min_shops);

ShopDescription testimony_of(Store& store, FeedKey shop, VersionId version);

/// What the carriers of one GTIN call the article. Of very many, only some dozens are heard.
std::vector<ShopDescription> testimonies_of(Store& store, std::span<const OfferWithGtin> carriers);

}  // namespace pricefeed
