#pragma once

#include "import/diff.hpp"
#include "import/offer_matches.hpp"

namespace pricefeed {

/// Makes the diff's staged versions current, inside a write transaction. `matches` is null for records that
/// have no products.
void write_heads(Store& store, FeedKey feed, const Diff& diff, const OfferMatches* matches, RunId run,
                 Time now);

}  // namespace pricefeed
