#pragma once

#include <string>

#include "store/store.hpp"

namespace pricefeed {

/// Nothing unless the catalogue has it now.
std::optional<Offer> product_with(Store& store, const std::string& id);

/// Which product a stored offer has and by which key, or why it has none.
std::string match_in_words(Store& store, FeedKey feed, const StoredHead& head, const Offer& offer);

}  // namespace pricefeed
