#pragma once

#include <string>
#include <vector>

#include "import/options.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

// What the operator turns on and off for a shop. A running daemon finds it in the database.
namespace pricefeed {

/// Also an import that is under way publishes nothing. Returns whether anything changed.
bool set_paused(Store& store, const std::string& shop, bool paused, const Signature& by, Time now);

/// Those guards do not hold the shop until then, and a file that they hold now is judged again in the next
/// round. Throws a RequestError for a code that cannot be waived.
void waive(Store& store, const std::string& shop, const std::vector<Code>& codes, Time until,
           const Signature& by, Time now);

void set_expire_after(Store& store, const std::string& shop, Seconds span);
void snooze(Store& store, const std::string& shop, Time until, const Signature& by, Time now);

/// Imports a shop out of its turn, and records who asked. Throws a RequestError when it is paused or pushes.
Report import_on_request(Store& store, const ShopSettings& shop, const ImportOptions& options);

/// Takes all the shop's offers offline, as a run like any other. A shop that still has its file is paused, or
/// the next round would bring them back.
Report remove_shop(Store& store, const Settings& settings, const std::string& shop,
                   const ImportOptions& options);

/// Puts the offers of an accepted run back as new versions, and pauses the shop. Throws a RequestError when
/// they are not all kept.
Report roll_back(Store& store, const Settings& settings, const std::string& shop, RunId run,
                 const ImportOptions& options);

}  // namespace pricefeed
