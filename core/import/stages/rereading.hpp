#pragma once

#include <stop_token>
#include <string>

#include "rules/guard/evidence.hpp"
#include "settings/shop_settings.hpp"
#include "store/store.hpp"

// Reads a shop's last accepted file again, and compares it with the stored offers. `verify` looks for damage
// in that way, and an import for what an upgrade reads differently.
namespace pricefeed {

struct RereadResult {
  std::string first_difference{};  ///< In words; empty if there is none.
  Tally other_prices{};
  Tally new_ids{};
  Tally lost_ids{};
};

/// Why the stored offers need not agree with that file, in words; empty if they must.
std::string_view obstacle_to_rereading(Store& store, const FeedState& feed);

/// Call it only if there is no obstacle. Throws a Refusal if the file can no longer be read.
RereadResult reread_accepted_file(Store& store, const ShopSettings& shop, const FeedState& feed, Time now,
                                  const std::stop_token& stop);

}  // namespace pricefeed
