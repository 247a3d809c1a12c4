#pragma once

#include <string>

#include "import/options.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

// What the operator turns on and off for a shop. A running daemon finds it in the database.
namespace pricefeed {

/// Also an import that is under way publishes nothing. Returns whether anything changed.
bool set_paused(Store& store, const std::string& shop, bool paused);

void set_expire_after(Store& store, const std::string& shop, Seconds span);
void snooze(Store& store, const std::string& shop, Time until);

/// Takes all the shop's offers offline, as a run like any other. A shop that still has its file is paused, or
/// the next round would bring them back.
Report remove_shop(Store& store, const Settings& settings, const std::string& shop,
                   const ImportOptions& options);

}  // namespace pricefeed
