#pragma once

#include <vector>

#include "model/match.hpp"
#include "model/offer.hpp"
#include "rules/match/brand_aliases.hpp"

namespace pricefeed {

MatchKeys keys_of_offer(const Offer& offer);

/// A product's keys under each name of its brand, sorted and without repeats.
std::vector<MatchKey> keys_of_product(const Offer& product, const BrandAliases& aliases,
                                      KeyOwner owner = KeyOwner::catalog);

inline Article article_of(const Offer& offer) {
  return {offer.brand, offer.title, offer.mpn, keys_of_offer(offer), offer.content};
}

}  // namespace pricefeed
