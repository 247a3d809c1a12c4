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
/// shops ask.
Unblocked unblock(Store& store, const std::string& shop, const std::string& offer, const Signature& by,
                  Time now);

/// All that a block or a release changes about an offer.
struct BlockAndHold {
  bool is_blocked = false;
  std::optional<Hold> hold{};
  std::vector<Money> doubted_prices{};

  static BlockAndHold of(Store& store, const FeedState& feed, const std::string& offer, Time now);
};

/// Undoes a block or a release.
void restore_restraint(Store& store, const std::string& shop, const std::string& offer,
                       const BlockAndHold& before, const Signature& by, Time now);

}  // namespace pricefeed
