#include "rules/guard/price_policy.hpp"

namespace pricefeed {

Hold hold_for(const Terms& terms, const PriceBaseline& baseline, Time now, const GuardOptions& options) {
  const auto is_absurd_fall = [&](std::optional<Money> from, Money to) {
    return to < from &&
           static_cast<double>(to.e4) * 100 <= options.withhold_at_percent * static_cast<double>(from->e4);
  };
  const bool is_absurd_rise =
      baseline.last_published && is_absurd_fall(terms.price, *baseline.last_published) &&
      (!baseline.accepted_plain || is_absurd_fall(terms.price, *baseline.accepted_plain));
  if (is_absurd_rise || is_absurd_fall(baseline.last_published, terms.price)) {
    return {Prices::both, *baseline.last_published};
  }

  if (!any(terms.asked_from(now) & Prices::sale) ||
      (baseline.accepted_sale && terms.sale_price >= baseline.accepted_sale)) {
    return {};
  }
  // Until a sale starts, the offer is published at its plain price.
  const std::optional<Money> before_sale =
      terms.sale_start.get() > now ? terms.price : baseline.last_published;
  return is_absurd_fall(before_sale, terms.sale_price) ? Hold{Prices::sale, *before_sale} : Hold{};
}

}  // namespace pricefeed
