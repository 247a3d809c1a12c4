#pragma once

#include "import/options.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

// The imports that an operator orders, beside approvals.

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
