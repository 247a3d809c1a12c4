#pragma once

#include <string>
#include <vector>

#include "store/store.hpp"

namespace pricefeed {

/// The stored offer with that id, or else those with that GTIN.
std::vector<std::string> offers_named(Store& store, const FeedState& feed, const std::string& id_or_gtin);

/// The one offer that is meant. Throws a RequestError when there is none, or several.
std::string offer_named(Store& store, const std::string& shop, const std::string& id_or_gtin);

/// Offline at once, whatever later imports say. False when it was blocked already.
bool block(Store& store, const std::string& shop, const std::string& offer, const Signature& by, Time now);

struct Unblocked {
  bool was_blocked = false;
  bool was_withheld = false;
};

/// Lifts a block, and publishes a withheld price as a new version.
Unblocked unblock(Store& store, const std::string& shop, const std::string& offer, const Signature& by,
                  Time now);

}  // namespace pricefeed
