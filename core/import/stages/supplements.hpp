#pragma once

#include <map>

#include "feed/mapping/overlay.hpp"
#include "settings/shop_settings.hpp"
#include "store/feeds/supplements.hpp"
#include "store/store.hpp"

namespace pricefeed {

struct ImportJob;

/// A shop's supplements, just after they were fetched.
struct FetchedSupplements {
  std::vector<SupplementState> states;
  std::map<std::string, std::shared_ptr<const Overlay>> overlays{};  ///< Of those that were read, by name.
  bool have_changed = false;  ///< So the same main file may give other offers.
};

/// Fetches and checks the shop's supplements, and stores the result unless it is a dry run. A supplement's
/// trouble does not end the import: its last good file stays in use.
FetchedSupplements fetch_supplements(const ImportJob& job);

/// The supplements that count for the main file with that checksum. `fetched` is null for the stored ones.
Overlays overlays_for(Store& store, const ShopSettings& shop, const std::string& main_checksum,
                      const FetchedSupplements* fetched = nullptr);

/// Whether a supplement has changed since the shop's offers were last published.
bool has_unapplied_supplement(Store& store, FeedKey feed);

/// What is wrong with the supplement, if anything.
std::vector<Reason> troubles_of(const SupplementState& state, Time now);

/// Makes the report's warnings about broken and stale supplements those of these states.
void warn_of_supplements(Report& report, const std::vector<SupplementState>& states);

}  // namespace pricefeed
