#include "guard/market_policy.hpp"

#include <algorithm>

namespace pricefeed {

PriceBasis basis_of(std::string_view currency, std::string_view condition) {
  return static_cast<PriceBasis>(hash_of(currency, hash_of(condition.empty() ? "new" : condition)));
}

Asking Asking::of(const Offer& offer, Time now) {
  const bool on_sale = pricefeed::is_on_sale(offer, now);
  const bool has_sale = offer.sale && offer.sale->end.value_or(never) > now;
  return {on_sale && !offer.sale->end ? Money{} : offer.price, has_sale ? offer.sale->price : Money{},
          basis_of(offer.currency, offer.condition), on_sale};
}

int Market::side_of(Money price, MarketLimits limits) const {
  const auto amount = [](Money money) { return static_cast<double>(money.e4); };
  if (shops == 0 || price.e4 == 0) {
    return 0;
  }
  return limits.below > 0 && amount(price) * limits.below < amount(lowest)    ? -1
         : limits.above > 0 && amount(price) > amount(highest) * limits.above ? 1
                                                                              : 0;
}

void PriceRange::Least::add(ShopPrice price) {
  if (price.e4 < first.e4) {
    second = price.shop == first.shop ? second : first;
    first = price;
  } else if (price.shop != first.shop && price.e4 < second.e4) {
    second = price;
  }
}

void PriceRange::add(std::int64_t shop, Money price) {
  lowest_.add({shop, price.e4});
  negated_highest_.add({shop, -price.e4});
  if (auto* place =
          std::ranges::find_if(shops_, [&](std::int64_t known) { return known == shop || known == 0; });
      place != shops_.end()) {
    *place = shop;
  }
}

Market PriceRange::without(std::int64_t shop) const {
  const auto others =
      std::ranges::count_if(shops_, [&](std::int64_t known) { return known != shop && known != 0; });
  return {std::min(static_cast<int>(others), 2), {lowest_.without(shop)}, {-negated_highest_.without(shop)}};
}

Prices implausible_prices(const Asking& asking, const Market& market, MarketLimits limits, Prices held) {
  if (market.shops == 0 && limits != MarketLimits{0, 0}) {
    return asking.where(held, [](Money) { return true; });
  }
  return asking.where(market.shops >= 2 ? Prices::both : held,
                      [&](Money price) { return market.side_of(price, limits) != 0; });
}

bool is_much_the_same(Money one, Money other) {
  return 2 * std::max(one, other).e4 <= 3 * std::min(one, other).e4;
}

MarketLimits narrower(MarketLimits one, MarketLimits other) {
  const auto least = [](double left, double right) {
    return left == 0 || right == 0 ? left + right : std::min(left, right);
  };
  return {least(one.below, other.below), least(one.above, other.above)};
}

}  // namespace pricefeed
