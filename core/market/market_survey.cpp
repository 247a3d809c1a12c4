#include "market/market_survey.hpp"

#include <algorithm>
#include <map>

#include "store/market_holds.hpp"

namespace pricefeed {

namespace {

void survey_product(Store& store, std::span<Entrant> entrants, MarketLimits near, Time now,
                    std::span<const VersionId> leaving) {
  std::map<PriceBasis, PriceRange> ranges;
  for (const Entrant& entrant : entrants) {
    if (entrant.is_witness) {
      ranges[entrant.asking.basis].add(entrant.feed, entrant.asking.present());
    }
  }
  // Once an entrant has a price near its own, no further price changes that.
  auto unsettled = entrants.begin();
  const auto needs_more = [&] {
    unsettled = std::find_if(unsettled, entrants.end(), [&](const Entrant& entrant) {
      const Market market = ranges[entrant.asking.basis].without(entrant.feed);
      return market.shops == 0 || market.side_of(entrant.asking.plain, near) != 0 ||
             market.side_of(entrant.asking.sale, near) != 0;
    });
    return unsettled != entrants.end();
  };
  const FeedKey first = entrants.front().feed;
  const bool is_one_feed =
      std::ranges::all_of(entrants, [&](const Entrant& entrant) { return entrant.feed == first; });
  if (needs_more()) {
    MarketHolds(store).visit_prices(entrants.front().product, is_one_feed ? first : 0, now,
                                    [&](const ListedPrice& listed) {
                                      if (!std::ranges::binary_search(leaving, listed.version)) {
                                        ranges[listed.basis].add(listed.feed, listed.price);
                                      }
                                      return needs_more();
                                    });
  }
  for (Entrant& entrant : entrants) {
    entrant.market = ranges[entrant.asking.basis].without(entrant.feed);
  }
}

}  // namespace

void survey_markets(Store& store, std::span<Entrant> entrants, MarketLimits near, Time now,
                    std::span<const VersionId> leaving) {
  std::ranges::sort(entrants, {}, &Entrant::product);
  for (auto begin = entrants.begin(); begin != entrants.end();) {
    const auto end = std::find_if(begin, entrants.end(),
                                  [&](const Entrant& entrant) { return entrant.product != begin->product; });
    survey_product(store, {std::exchange(begin, end), end}, near, now, leaving);
  }
  std::ranges::sort(entrants, {}, &Entrant::number);
}

Market market_of(Store& store, FeedKey feed, std::string_view product, PriceBasis basis, Time now) {
  PriceRange range;
  MarketHolds(store).visit_prices(product, feed, now, [&](const ListedPrice& listed) {
    if (listed.basis == basis) {
      range.add(listed.feed, listed.price);
    }
    return true;
  });
  return range.without(feed);
}

}  // namespace pricefeed
