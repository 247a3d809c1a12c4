#pragma once

#include <optional>

#include "guard/options.hpp"
#include "model/offer.hpp"

namespace pricefeed {

/// What an offer's new prices are judged by.
struct PriceBaseline {
  std::optional<Money> last_published{};  ///< The last price that customers saw.
  std::optional<Money> accepted_sale{};   ///< A sale price that is still to come, and has been let through.
  std::optional<Money> accepted_plain{};  ///< The plain price behind a sale, which has been let through.
  bool is_withheld = false;
};

/// The hold that keeps the offer offline; nothing when its prices can be believed.
std::optional<PriceHold> hold_for(const Offer& offer, const PriceBaseline& baseline, Time now,
                                  const GuardOptions& options);

}  // namespace pricefeed
