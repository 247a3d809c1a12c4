#pragma once

#include "import/options.hpp"
#include "import/request.hpp"
#include "settings/shop_settings.hpp"

namespace pricefeed {

/// Takes a request through all stages. Whatever goes wrong is in the report, and then the last accepted
/// offers are still online. It throws only Interrupted, except for a push: its sender hears of trouble at
/// once, so that is thrown and makes no run.
Report run_import(Store& store, const ShopSettings& shop, ImportRequest request,
                  const ImportOptions& options);

/// The usual request: the shop's own address.
inline Report import_feed(Store& store, const ShopSettings& shop, const ImportOptions& options) {
  return run_import(store, shop, {}, options);
}

/// The report of an import that an exception ended.
Report report_of_failure(const std::string& shop, Time time, const std::exception& error);

}  // namespace pricefeed
