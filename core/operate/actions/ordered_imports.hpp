#pragma once

#include <optional>

#include "import/stages/import.hpp"
#include "operate/inspect/status.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

// The imports that an operator orders.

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

/// What is approved when another run has replaced the one that the operator looked at.
enum class Successor : std::uint8_t {
  if_no_worse,  ///< It must be held for the same reasons, and be no worse on any.
  if_the_same,  ///< It must also make the very same changes. Approving those twice is no error.
};

/// Publishes the held file, waiving only the reasons that it was held for. Throws a RequestError.
Report approve(Store& store, const ShopSettings& shop, std::optional<RunId> seen,
               const ImportOptions& options, Successor successor = Successor::if_no_worse);

/// What is stored can be changed also for a shop whose file is wrong or gone.
ShopSettings settings_or_defaults(const Settings& settings, const std::string& shop);

}  // namespace pricefeed
