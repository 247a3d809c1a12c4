#pragma once

#include <array>
#include <cstdint>

#include "guard/options.hpp"
#include "model/version.hpp"

namespace pricefeed {

// How one offer's price is judged by the other shops' prices for its product.

/// Prices are comparable when they have the same basis, which is their currency and their condition.
using PriceBasis = std::uint32_t;
PriceBasis basis_of(std::string_view currency, std::string_view condition);

/// The prices that an offer asks from now on. One that will never apply is 0.
struct Asking {
  Money plain;
  Money sale;
  PriceBasis basis = 0;
  bool is_on_sale = false;

  static Asking of(const Offer& offer, Time now);
  Money present() const { return is_on_sale ? sale : plain; }
  /// The prices that `before` did not ask.
  Prices new_since(const Asking& before) const {
    return basis != before.basis ? Prices::both : prices_of(plain != before.plain, sale != before.sale);
  }

  /// Those of `among` for which `is_one` holds.
  template <class Predicate>
  Prices where(Prices among, const Predicate& is_one) const {
    return prices_of((among & Prices::plain) != Prices::none && plain.e4 > 0 && is_one(plain),
                     (among & Prices::sale) != Prices::none && sale.e4 > 0 && is_one(sale));
  }
};

/// The other shops' comparable prices for a product.
struct Market {
  int shops = 0;  ///< It is counted no further than 2.
  Money lowest{};
  Money highest{};

  /// -1 when the price is far below these prices, 1 when it is far above them, and else 0.
  int side_of(Money price, MarketLimits limits) const;
};

/// From here on a price counts towards `price_off_market`.
inline constexpr MarketLimits off_market_limits{2, 2};

/// Gathers a product's comparable prices, and can then leave out any one shop's.
class PriceRange {
 public:
  void add(std::int64_t shop, Money price);
  Market without(std::int64_t shop) const;

 private:
  struct ShopPrice {
    std::int64_t shop = 0;
    std::int64_t e4 = INT64_MAX;
  };

  /// The least value, and the least of any other shop.
  struct Least {
    ShopPrice first;
    ShopPrice second;

    void add(ShopPrice price);
    std::int64_t without(std::int64_t shop) const { return first.shop == shop ? second.e4 : first.e4; }
  };

  Least lowest_;
  Least negated_highest_;
  std::array<std::int64_t, 3> shops_{};
};

/// The prices that the market speaks against. It takes two shops to withhold an offer. Prices that are `held`
/// already stay so until some shop's price is near them, so that a gap in the other feeds releases nothing.
Prices implausible_prices(const Asking& asking, const Market& market, MarketLimits limits, Prices held);

/// Whether what was decided about one of these prices also holds for the other.
bool is_much_the_same(Money one, Money other);

/// The limits within which a price is within both of these.
MarketLimits narrower(MarketLimits one, MarketLimits other);

}  // namespace pricefeed
