#pragma once

#include <vector>

#include "model/match.hpp"
#include "model/offer.hpp"

namespace pricefeed {

MatchKeys keys_of_offer(const Offer& offer);

/// Without repeats.
std::vector<MatchKey> keys_of_product(const Offer& product);

}  // namespace pricefeed
