#pragma once

#include <string>

#include "store/store.hpp"

namespace pricefeed {

/// Offline at once, whatever later imports say. False when it was blocked already.
bool block(Store& store, const std::string& shop, const std::string& offer, const Signature& by, Time now);

struct Unblocked {
  bool was_blocked = false;
  bool was_withheld = false;
  bool was_suspect = false;  ///< Its price is no longer held against it.
};

/// Lifts a block, and publishes a withheld price. It remembers that the price is right, whatever the other
/// shops ask. Throws a RequestError when the offer no longer has the version that was `shown`.
Unblocked unblock(Store& store, const std::string& shop, const std::string& offer, const Signature& by,
                  Time now, std::optional<VersionId> shown = {});

}  // namespace pricefeed
