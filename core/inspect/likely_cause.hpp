#pragma once

#include <string>

#include "model/offer.hpp"

namespace pricefeed {

/// What most likely made a price so different from the expected one.
struct LikelyCause {
  std::string code =
      "unknown";        ///< Stable: "decimal_mark", "cents", "accessory", "other_article" or "multipack".
  std::string words{};  ///< A sentence; empty when the cause is unknown.
};

/// `product` is null when the expected price is the offer's own last one.
LikelyCause likely_cause(const Offer& offer, Money price, Money expected, const Offer* product);

}  // namespace pricefeed
