#pragma once

#include <optional>

namespace pricefeed {

/// Each guard trips on more than its percentage.
struct GuardOptions {
  double max_shrink_percent = 25;
  std::optional<double> max_growth_percent{};
  double max_unmatched_percent = 25;
  double max_removed_percent = 25;
  double max_price_jump_percent = 25;
  double max_field_lost_percent = 25;
  double withhold_at_percent = 10;  ///< Of the last published price, or less.
  bool has_catalog = false;         ///< Without one, no offer is expected to match.
};

}  // namespace pricefeed
