#pragma once

#include <optional>
#include <vector>

#include "import/stages/import.hpp"
#include "operate/inspect/history.hpp"
#include "settings/shop_settings.hpp"

namespace pricefeed {

struct Sample {
  std::optional<Offer> before;
  std::optional<Offer> after;
  // Why each of the two is not online, if it is not.
  std::optional<OfflineReason> offline_before{};
  std::optional<OfflineReason> offline_after{};
};

struct Samples {
  std::vector<Sample> added;
  std::vector<Sample> changed;  ///< Those whose price moves furthest, and then those that lose a field.
  std::vector<Sample> removed;
  Counts counts;  ///< Of the dry run, which goes by the present settings.
};

/// Approves the held file in a dry run, and returns a sample of its changes. The sample is empty if the file
/// is gone.
Samples sample_held_changes(Store& store, const ShopSettings& shop, ImportOptions options);

/// The same for any import. `run` gets the options for a dry run.
Samples sample_changes(Store& store, const std::string& shop, ImportOptions options,
                       const std::function<Report(const ImportOptions&)>& run);

}  // namespace pricefeed
