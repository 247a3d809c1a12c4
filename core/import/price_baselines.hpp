#pragma once

#include <optional>
#include <span>

#include "guard/price_policy.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// The span in which a version was an offer's current one.
struct Tenure {
  Position committed = 0;
  Position replaced = INT64_MAX;
  Time until;
};

/// The last moment of the tenure at which the offer was not blocked; nothing if it was so throughout.
/// `blocks` are the offer's, the newest first.
std::optional<Time> last_unblocked_moment(const Tenure& tenure, std::span<const Override> blocks);

/// Looks back through a shop's versions for the price that an offer was last published at. Neither a
/// removal, a block nor a detour through another currency makes a jump believable.
class PriceBaselines {
 public:
  PriceBaselines(Store& store, const FeedState& feed, Time now);

  /// The baseline for a new price in `currency`. `lingers_until` comes from the offer's head.
  PriceBaseline of(const Version& current, std::optional<Time> lingers_until, const std::string& currency);

  /// Whether the offer was online at these prices, or nearly, within the last six weeks. Runs that were
  /// rolled back do not count.
  bool was_online_lately(const Version& current, const Offer& offer);

 private:
  Store& store_;
  FeedKey feed_;
  Time now_;
  Time expires_at_;
  bool has_had_blocks_;
  Version earlier_;
};

}  // namespace pricefeed
