#include "guard/price_policy.hpp"

namespace pricefeed {

std::optional<PriceHold> hold_for(const Offer& offer, const PriceBaseline& baseline, Time now,
                                  const GuardOptions& options) {
  const auto is_absurd_fall = [&](std::optional<Money> from, Money to) {
    return to < from &&
           static_cast<double>(to.e4) * 100 <= options.withhold_at_percent * static_cast<double>(from->e4);
  };
  const bool is_absurd_rise =
      baseline.last_published && is_absurd_fall(offer.price, *baseline.last_published) &&
      (!baseline.accepted_plain || is_absurd_fall(offer.price, *baseline.accepted_plain));
  if (is_absurd_rise || is_absurd_fall(baseline.last_published, offer.price)) {
    return PriceHold{*baseline.last_published};
  }
  const std::optional<Sale>& sale = offer.sale;
  if (!sale || sale->end.value_or(never) <= now ||
      (baseline.accepted_sale && sale->price >= baseline.accepted_sale)) {
    return std::nullopt;
  }
  // Until a sale starts, the offer is published at its plain price.
  const std::optional<Money> before_sale = sale->start > now ? offer.price : baseline.last_published;
  return is_absurd_fall(before_sale, sale->price) ? std::optional(PriceHold{*before_sale, true})
                                                  : std::nullopt;
}

}  // namespace pricefeed
