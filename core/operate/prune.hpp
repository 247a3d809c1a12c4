#pragma once

#include <stop_token>

#include "store/store.hpp"

namespace pricefeed {

/// Forgets what a feed replaced or removed over `keep` ago, its old run reports, and what a killed import has
/// left. False when the feed is busy, and nothing was done.
bool prune(Store& store, const FeedState& feed, Seconds keep, Time now, const std::stop_token& stop);

}  // namespace pricefeed
