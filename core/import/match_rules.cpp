#include "import/match_rules.hpp"

#include <algorithm>

namespace pricefeed {

bool forbids(const std::vector<Decision>& decisions, std::string_view product) {
  return std::ranges::any_of(
      decisions, [&](const Decision& decision) { return !decision.is_pin && decision.product == product; });
}

Match MatchRules::decide(std::string_view id, const Article& offer, const Match& by_codes) {
  if (has_decisions_) {
    decisions_ = store_.decisions().of(feed_, id);
  }
  const auto pin = std::ranges::find(decisions_, true, &Decision::is_pin);
  if (pin != decisions_.end() && pin->pins()) {
    if (is_same_article(pin->article, offer)) {
      return {MatchKind::pin, pin->product};
    }
    reused_ids.emplace_back(id);
  }
  if (forbids(decisions_, by_codes.product)) {
    return {MatchKind::forbidden, ""};
  }
  // An offer whose pin has lapsed waits for a person.
  if (!accepts_titles_ || !leaves_it_to_title(by_codes.kind) || pin != decisions_.end()) {
    return by_codes;
  }
  if (!titles_) {
    titles_ = catalog_titles(store_);
    matcher_.emplace(titles_->index, titles_->aliases);
  }
  const auto candidates = matcher_->rank(offer);
  const bool is_sure = !candidates.empty() && candidates.front().confidence >= confident &&
                       !forbids(decisions_, candidates.front().product);
  return is_sure ? Match{MatchKind::title, candidates.front().product} : by_codes;
}

}  // namespace pricefeed
