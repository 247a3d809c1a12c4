#include "rules/guard/price_policy.hpp"

#include <catch2/catch.hpp>

namespace pricefeed {
namespace {

TEST_CASE("a price is judged by what customers will have seen just before it") {
  const Time now{Seconds(1000)};
  const auto verdict = [&](std::int64_t price, std::optional<Sale> sale, const PriceBaseline& baseline) {
    Offer offer;
    offer.price = {price};
    offer.sale = sale;
    const Hold hold = hold_for(Terms::of(offer), baseline, now, {});
    return !any(hold.absurd) ? "online"
                             : (hold.absurd == Prices::sale ? "sale from " : "from ") +
                                   std::to_string(hold.last_published.e4);
  };
  const Time earlier = now - Seconds(10);
  const Time later = now + Seconds(10);
  const PriceBaseline thousand{Money{1000}};
  CHECK(verdict(101, {}, thousand) == "online");
  CHECK(verdict(100, {}, thousand) == "from 1000");
  CHECK(verdict(100, {}, {}) == "online");
  CHECK(verdict(100, Sale{{50}, later, {}}, thousand) == "from 1000");
  CHECK(verdict(900, Sale{{100}, {}, later}, thousand) == "sale from 1000");
  CHECK(verdict(900, Sale{{100}, {}, earlier}, thousand) == "online");
  CHECK(verdict(900, Sale{{100}, later, {}}, thousand) == "online");
  CHECK(verdict(900, Sale{{90}, later, {}}, {}) == "sale from 900");
  CHECK(verdict(900, Sale{{90}, later, {}}, {Money{900}, Money{90}}) == "online");
  CHECK(verdict(900, Sale{{89}, later, {}}, {Money{900}, Money{90}}) == "sale from 900");
}

}  // namespace

}  // namespace pricefeed
