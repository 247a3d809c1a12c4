#include "catalog/offer_matcher.hpp"

#include <algorithm>

namespace pricefeed {

Match OfferMatcher::decide(std::string_view id, const Article& offer, const Match& by_codes) {
  if (has_decisions_) {
    decisions_ = store_.decisions().of(feed_, id);
  }
  const auto still_fits = [&](const Decision& pin) {
    const bool fits = is_same_article(pin.article, offer);
    if (!fits) {
      reused_ids.emplace_back(id);
    }
    return fits;
  };
  return resolve_match(decisions_, std::ref(still_fits), by_codes,
                       [&] { return accepts_titles_ ? product_by_title(offer) : ""; });
}

std::string_view OfferMatcher::product_by_title(const Article& offer) {
  if (!titles_) {
    titles_ = catalog_titles(store_);
    matcher_.emplace(titles_->index, titles_->aliases);
  }
  const auto candidates = matcher_->rank(offer);
  return !candidates.empty() && candidates.front().confidence >= confident ? candidates.front().product : "";
}

}  // namespace pricefeed
