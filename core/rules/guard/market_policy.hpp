#pragma once

#include <array>
#include <vector>

#include "model/head.hpp"
#include "rules/guard/options.hpp"

// How one offer's price is judged by the other shops' prices for its product.
namespace pricefeed {

/// From here on a price counts towards `price_off_market`.
inline constexpr MarketLimits off_market_limits{2, 2};

/// What the other shops ask for a product, on one basis.
struct Market {
  std::size_t shops = 0;
  Money lowest{};  ///< These two leave the outliers out, and are 0 if no price remains.
  Money highest{};
  Money usual{};  ///< The median of all shops.

  /// -1 when the price is far below these prices, 1 when it is far above them, and else 0.
  int side_of(Money price, MarketLimits limits) const;

  /// Those of an offer's prices from `now` on that are far from these.
  Prices far_prices(const Terms& terms, MarketLimits limits, Time now) const {
    return terms.where(terms.asked_from(now), [&](Money price) { return side_of(price, limits) != 0; });
  }
};

/// A price that has a say in its product's market.
struct Vote {
  FeedKey shop = 0;
  Money price{};
  bool is_established = false;  ///< It is online, and its trial is over.
};

/// The prices that others are judged by: those that are not far from the median. Each shop has one vote,
/// which its offers share. Of two parties of equal size the established one wins, and else the dearer one. So
/// the result does not depend on the order in which the prices came.
class Witnesses {
 public:
  explicit Witnesses(std::vector<Vote> votes = {});

  /// The market as that shop faces it.
  Market without(FeedKey shop) const;

 private:
  std::vector<FeedKey> shops_;
  Money median_;

  /// The most extreme witness, and the most extreme one of any other shop.
  std::array<Vote, 2> lowest_{};
  std::array<Vote, 2> highest_{};
};

/// Whether what was decided about one of these prices also holds for the other.
bool is_much_the_same(Money one, Money other);

}  // namespace pricefeed
