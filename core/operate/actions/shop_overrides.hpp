#pragma once

#include "store/store.hpp"

namespace pricefeed {

/// An import that is under way then publishes nothing either. Returns whether anything changed.
bool set_paused(Store& store, const std::string& shop, bool paused, const Signature& by, Time now);

/// Keeps the shop's alerts back until then.
void snooze(Store& store, const std::string& shop, Time until, const Signature& by, Time now);

bool can_be_waived(Code code);

/// Those guards do not hold the shop until then, and a file that they hold now is judged again in the next
/// round. Throws a RequestError for a code that cannot be waived.
void waive(Store& store, const std::string& shop, const std::vector<Code>& codes, Time until,
           const Signature& by, Time now);

}  // namespace pricefeed
