#pragma once

#include "feed/mapping/overlay.hpp"
#include "settings/shop_settings.hpp"
#include "store/feeds/supplements.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A supplement's file after reading.
struct SupplementFile {
  std::shared_ptr<const Overlay> overlay;
  bool ended_mid_line = false;
  std::string date{};  ///< As in Bundle.
};

/// Reads a supplement's file, and holds it to the checks of a main feed. It cannot be approved, so whatever
/// would hold a main feed is thrown as a Refusal. `last` describes the last good file.
SupplementFile read_supplement(Store& store, const ShopSettings& shop, const Supplement& supplement,
                               const File& file, const std::string& charset, const SupplementState& last,
                               Time now);

}  // namespace pricefeed
