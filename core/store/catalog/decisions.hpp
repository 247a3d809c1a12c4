#pragma once

#include <string_view>
#include <vector>

#include "model/match.hpp"
#include "model/override.hpp"
#include "rules/match/resolve_match.hpp"
#include "store/queries.hpp"

namespace pricefeed {

class Decisions : Queries {
 public:
  using Queries::Queries;

  bool has_any(FeedKey feed);
  bool has_any_about(std::string_view product);
  std::vector<Decision> of(FeedKey feed, std::string_view offer);
  std::vector<Decision> all(FeedKey feed);

  /// The GTINs that are pinned to the product for all offers.
  std::vector<MatchKey> gtins_pinned_to(std::string_view product);

  /// Makes all decisions about one product hold for another.
  void hand_over(std::string_view product, std::string_view successor);

  /// Stores a decision. It replaces any about the same product, and a pin also replaces the offer's last pin.
  void put(FeedKey feed, const Decision& decision);

  /// An empty `product` is all. Returns how many there were.
  int remove(FeedKey feed, std::string_view offer, std::string_view product);

  void lapse_pin_of(FeedKey feed, std::string_view offer, std::string_view why);
  void lapse_pins_to(std::string_view product, std::string_view why);
};

}  // namespace pricefeed
