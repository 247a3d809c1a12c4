#include "match/resolve_match.hpp"

#include <algorithm>

namespace pricefeed {

bool forbids(std::span<const Decision> decisions, std::string_view product) {
  return std::ranges::any_of(
      decisions, [&](const Decision& decision) { return !decision.is_pin && decision.product == product; });
}

Match resolve_match(std::span<const Decision> decisions,
                    const std::function<bool(const Decision&)>& still_fits, const Match& by_codes,
                    std::string_view by_title) {
  const auto pin = std::ranges::find(decisions, true, &Decision::is_pin);
  if (pin != decisions.end() && pin->pins() && still_fits(*pin)) {
    return {pin->is_bulk ? MatchKind::bulk_pin : MatchKind::pin, pin->product};
  }
  if (forbids(decisions, by_codes.product)) {
    return {MatchKind::forbidden, ""};
  }
  // An offer whose pin has lapsed waits for a person.
  const std::string_view product =
      leaves_it_to_title(by_codes.kind) && pin == decisions.end() ? by_title : "";
  return product.empty() || forbids(decisions, product) ? by_codes : Match{MatchKind::title, product};
}

}  // namespace pricefeed
