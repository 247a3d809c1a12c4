#pragma once

#include <optional>
#include <vector>

#include "import/options.hpp"
#include "inspect/history.hpp"
#include "settings/shop_settings.hpp"

namespace pricefeed {

struct Sample {
  std::optional<Offer> before;
  std::optional<Offer> after;
  bool is_withheld = false;
};

struct Samples {
  std::vector<Sample> added;
  std::vector<Sample> changed;  ///< Those whose price moves furthest, and then those that lose a field.
  std::vector<Sample> removed;
};

/// Some of what approving the held file would do, from a dry run of it. None if the file is gone.
Samples sample_held_changes(Store& store, const ShopSettings& shop, ImportOptions options);

}  // namespace pricefeed
