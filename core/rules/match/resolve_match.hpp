#pragma once

#include <functional>
#include <span>
#include <string>

#include "model/match.hpp"
#include "model/override.hpp"

namespace pricefeed {

/// An operator's word that an offer is a product, which is a pin, or that it is not.
struct Decision {
  std::string offer;
  std::string product;
  bool is_pin = false;
  Signature by{};
  Time time{};
  Article article{};     ///< What the offer was at that time.
  std::string lapse{};   ///< Why a pin no longer holds.
  bool is_bulk = false;  ///< The pin was made together with others, from a suggestion.

  bool pins() const { return is_pin && lapse.empty(); }
};

bool forbids(std::span<const Decision> decisions, std::string_view product);

/// Whether the codes have nothing to say, so that a title may.
constexpr bool leaves_it_to_title(MatchKind by_codes) {
  return by_codes == MatchKind::no_key || by_codes == MatchKind::not_in_catalog;
}

/// The one rule for which match wins: a pin, then the codes, then the title, and last the product that was
/// made for the offer's group. A forbidden product never wins. `still_fits` is asked whether the offer's pin
/// is still about the same two things. `by_title` is the product that the title names beyond doubt, if any.
Match resolve_match(std::span<const Decision> decisions,
                    const std::function<bool(const Decision&)>& still_fits, const Match& by_codes,
                    std::string_view by_title, std::string_view by_group = "");

}  // namespace pricefeed
