#pragma once

#include <optional>

namespace pricefeed {

/// A price is implausible when it is under the other shops' lowest divided by `below`, or over their highest
/// times `above`. 0 is never.
struct MarketLimits {
  double below = 3;
  double above = 5;

  bool operator==(const MarketLimits&) const = default;
};

/// Each guard trips on more than its percentage.
struct GuardOptions {
  double max_shrink_percent = 25;
  std::optional<double> max_growth_percent{};
  double max_unmatched_percent = 25;
  double max_removed_percent = 25;
  double max_price_jump_percent = 25;
  double max_field_lost_percent = 25;
  double max_price_shift_percent = 50;
  double max_off_market_percent = 50;
  double max_links_changed_percent = 25;
  double max_stock_lost_percent = 90;
  MarketLimits implausible{};
  /// The lower of a price and the last published one, as a share of the higher.
  double withhold_at_percent = 10;
  bool has_catalog = false;    ///< Without one, no offer is expected to match.
  bool catalog_grows = false;  ///< An offer with a GTIN of its own may then be waiting for a second shop.
};

}  // namespace pricefeed
