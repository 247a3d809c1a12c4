#include "guard/market_policy.hpp"

#include <algorithm>
#include <set>

#include "property.hpp"

namespace pricefeed {

TEST_CASE("a price range without one shop is that of the other shops' prices") {
  check_property([] {
    const auto any = [](std::size_t most) { return static_cast<std::int64_t>(pick(most)) + 1; };
    const std::int64_t own = any(4);
    PriceRange range;
    std::set<std::int64_t> shops;
    std::set<Money> prices;
    for (std::size_t count = pick(8); count > 0; --count) {
      const std::int64_t shop = any(4);
      const Money price{any(20)};
      range.add(shop, price);
      if (shop != own) {
        shops.insert(shop);
        prices.insert(price);
      }
    }
    const Market market = range.without(own);
    RC_ASSERT(market.shops == std::min<std::ptrdiff_t>(std::ssize(shops), 2));
    RC_ASSERT(prices.empty() || (market.lowest == *prices.begin() && market.highest == *prices.rbegin()));
  });
}

TEST_CASE("it takes two shops to withhold a price, and one that is near it to release it") {
  const Asking cheap{.plain = {10}, .sale = {}};
  CHECK(implausible_prices(cheap, {2, {31}, {40}}, {}, Prices::none) == Prices::plain);
  CHECK(implausible_prices(cheap, {1, {31}, {31}}, {}, Prices::none) == Prices::none);
  CHECK(implausible_prices(cheap, {1, {31}, {31}}, {}, Prices::plain) == Prices::plain);
  CHECK(implausible_prices(cheap, {}, {}, Prices::plain) == Prices::plain);
  CHECK(implausible_prices(cheap, {1, {30}, {30}}, {}, Prices::plain) == Prices::none);
}

}  // namespace pricefeed
