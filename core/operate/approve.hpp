#pragma once

#include <optional>

#include "import/import.hpp"

namespace pricefeed {

/// The report of the file that waits for approval, if there is one.
std::optional<Report> held_report(Store& store, const std::string& shop);

/// Publishes the held file, waiving only the reasons that it was held for. `seen` is the run that the
/// operator looked at: a file that has replaced it since must be held for the same reasons, and no worse.
/// Throws a RequestError.
Report approve(Store& store, const ShopSettings& shop, std::optional<RunId> seen,
               const ImportOptions& options);

}  // namespace pricefeed
