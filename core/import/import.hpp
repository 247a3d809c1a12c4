#pragma once

#include <functional>
#include <vector>

#include "fetch/download.hpp"
#include "import/delta.hpp"
#include "import/options.hpp"
#include "model/report.hpp"
#include "settings/shop_settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Takes a shop's feed, or the catalogue, through all stages. Whatever goes wrong is in the report, and then
/// the last accepted offers are still online. Throws only Interrupted.
Report import_feed(Store& store, const ShopSettings& shop, const ImportOptions& options);

/// Is shown the held file's report while the feed is locked, and throws if it is not to be approved.
using Inspect = std::function<void(const Report& held)>;

/// Takes the held file through the same stages, without a download and waiving what it was held for. Nothing
/// when no file is held.
std::optional<Report> import_held(Store& store, const ShopSettings& shop, const ImportOptions& options,
                                  const Inspect& inspect);

/// The stages after the download, for a file that the caller has fetched.
Report import_fetched(Store& store, const ShopSettings& shop, const ImportOptions& options,
                      Download& fetched);

/// Takes pushed records through the same stages. What a guard would hold is rejected. The sender hears of all
/// other trouble at once, so that is thrown and makes no run.
Report import_pushed(Store& store, const ShopSettings& shop, const ImportOptions& options, Delta& delta);

/// Takes an empty file through the same stages, with every guard waived.
Report import_nothing(Store& store, const ShopSettings& shop, const ImportOptions& options);

/// Takes an earlier run's offers through the same stages, with every guard waived, and pauses the shop in the
/// same commit. `check` is called first, with the feed locked, and throws if that run cannot be put back.
Report import_past(Store& store, const ShopSettings& shop, const ImportOptions& options, RunId run,
                   const std::function<void()>& check);

/// The report of an import that an exception ended.
Report report_of_failure(const std::string& shop, Time time, const std::exception& error);

}  // namespace pricefeed
