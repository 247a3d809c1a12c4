#pragma once

#include "inspect/held_samples.hpp"
#include "onboard/check.hpp"
#include "operate/shop_editing.hpp"
#include "web/visit.hpp"

namespace pricefeed::web {

// What the pages that edit a shop's settings share.

struct Trial {
  Check check;
  Samples samples;
};

/// Fetches the shop's feed, and runs it dry under those settings.
Trial try_changes(Visit& visit, const ShopSettings& changed);

/// Saves the changes, and imports the shop with them unless it is paused or pushes. Returns the address of
/// the page that tells the result.
std::string save_and_import(Visit& visit, ShopEditor& editor, const std::string& shop,
                            const SettingChanges& changes, std::int64_t seen_edit);

/// A line for each change.
std::vector<std::string> change_lines(const SettingChanges& changes);

}  // namespace pricefeed::web
