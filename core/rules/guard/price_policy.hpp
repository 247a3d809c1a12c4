#pragma once

#include <optional>

#include "model/version.hpp"
#include "rules/guard/options.hpp"

namespace pricefeed {

/// What an offer's new prices are judged by.
struct PriceBaseline {
  std::optional<Money> last_published{};  ///< The last price that customers saw.
  std::optional<Money> accepted_sale{};   ///< A sale price that is still to come, and has been let through.
  std::optional<Money> accepted_plain{};  ///< The plain price behind a sale, which has been let through.
};

/// Which of the offer's prices are too far from its own last one: both, only the sale's, or none.
Hold hold_for(const Terms& terms, const PriceBaseline& baseline, Time now, const GuardOptions& options);

/// Whether two prices are within 2% of each other, so that going from one to the other is no news.
inline bool is_nearly(Money one, Money other) {
  return std::abs(one.e4 - other.e4) * 50 <= other.e4;
}

}  // namespace pricefeed
