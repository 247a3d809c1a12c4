#pragma once

#include "store/store.hpp"

namespace pricefeed {

/// Those guards do not hold the shop until then, and a file that they hold now is judged again in the next
/// round. Throws a RequestError for a code that cannot be waived.
void waive(Store& store, const std::string& shop, const std::vector<Code>& codes, Time until,
           const Signature& by, Time now);

}  // namespace pricefeed
