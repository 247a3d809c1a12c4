#pragma once

#include <string>

#include "store/store.hpp"

namespace pricefeed {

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
