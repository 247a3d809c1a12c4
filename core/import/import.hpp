#pragma once

#include <functional>
#include <vector>

#include "import/options.hpp"
#include "model/report.hpp"
#include "settings/shop_settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Takes a shop's feed, or the catalogue, through all stages. Whatever goes wrong is in the report, and then
/// the last accepted offers are still online. Throws only Interrupted.
Report import_feed(Store& store, const ShopSettings& shop, const ImportOptions& options);

/// Is given the held file's report, with the feed locked, and returns the reasons to waive. It may throw.
using Waive = std::function<std::vector<Code>(const Report& held)>;

/// Takes the held file through the same stages, without a download. Nothing when no file is held.
std::optional<Report> import_held(Store& store, const ShopSettings& shop, const ImportOptions& options,
                                  const Waive& waive);

/// The report of an import that an exception ended.
Report report_of_failure(const std::string& shop, Time time, const std::exception& error);

}  // namespace pricefeed
