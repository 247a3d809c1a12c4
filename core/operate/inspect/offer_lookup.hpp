#pragma once

#include <string>
#include <vector>

#include "store/store.hpp"

namespace pricefeed {

/// The stored offer with that id, or else those with that GTIN.
std::vector<std::string> offers_named(Store& store, const FeedState& feed, const std::string& id_or_gtin);

/// The stored ids of the form `id@seller`, up to twenty.
std::vector<std::string> other_sellers_of(Store& store, const FeedState& feed, const std::string& id);

/// The one offer that is meant. Throws a RequestError when there is none, or several.
std::string offer_named(Store& store, const std::string& shop, const std::string& id_or_gtin);

}  // namespace pricefeed
