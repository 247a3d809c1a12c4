#pragma once

#include <span>

#include "guard/market_policy.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// An offer whose prices are to be judged, on the product that it has or is about to get.
struct Entrant {
  FeedKey feed = 0;
  std::string_view product;
  Asking asking;
  std::uint32_t number = 0;  ///< The caller's own. Afterwards the entrants are in its order.
  bool is_witness = false;   ///< It will be online, so its price counts for the other entrants.
  Market market{};           ///< The result.
};

/// Finds each entrant's market. It stops looking at a product once another shop's price is within `near` of
/// all that its entrants ask, so a market is complete only where some price is far from it.
/// `leaving` is sorted, and names the versions that are about to lose their stored product.
void survey_markets(Store& store, std::span<Entrant> entrants, MarketLimits near, Time now,
                    std::span<const VersionId> leaving = {});

/// The whole market of one offer.
Market market_of(Store& store, FeedKey feed, std::string_view product, PriceBasis basis, Time now);

/// Of the prices that are found implausible, the one to show and to remember.
inline Money price_in_question(const Asking& asking, Prices prices) {
  return prices == Prices::plain ? asking.plain : prices == Prices::sale ? asking.sale : asking.present();
}

}  // namespace pricefeed
