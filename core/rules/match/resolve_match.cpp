#include "rules/match/resolve_match.hpp"

#include <algorithm>

namespace pricefeed {

bool forbids(std::span<const Decision> decisions, std::string_view product) {
  return std::ranges::any_of(
      decisions, [&](const Decision& decision) { return !decision.is_pin && decision.product == product; });
}

Match resolve_match(std::span<const Decision> decisions,
                    const std::function<bool(const Decision&)>& still_fits, const Match& by_codes,
                    std::string_view by_title, std::string_view by_group) {
  const auto pin = std::ranges::find(decisions, true, &Decision::is_pin);
  if (pin != decisions.end() && pin->pins() && still_fits(*pin)) {
    return {pin->is_bulk ? MatchKind::bulk_pin : MatchKind::pin, pin->product};
  }
  const Match allowed = forbids(decisions, by_codes.product) ? Match{MatchKind::forbidden, ""} : by_codes;
  if (allowed.found() || pin != decisions.end()) {  // An offer whose pin has lapsed waits for a person.
    return allowed;
  }
  if (leaves_it_to_title(allowed.kind) && !by_title.empty() && !forbids(decisions, by_title)) {
    return {MatchKind::title, by_title};
  }
  return by_group.empty() || forbids(decisions, by_group)
             ? allowed
             : Match{is_misfit(allowed.kind) ? MatchKind::grouped_misfit : MatchKind::grouped, by_group};
}

}  // namespace pricefeed
