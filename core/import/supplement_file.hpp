#pragma once

#include "mapping/overlay.hpp"
#include "settings/shop_settings.hpp"
#include "store/store.hpp"
#include "store/supplements.hpp"

namespace pricefeed {

/// A supplement's file after reading.
struct SupplementFile {
  std::shared_ptr<const Overlay> overlay;
  bool ended_mid_line = false;
  std::string date{};  ///< As in Bundle.
};

/// Throws a Refusal when the file is broken, or leaves a doubt about its prices.
SupplementFile read_supplement(Store& store, const ShopSettings& shop, const Supplement& supplement,
                               const File& file, const std::string& charset, Time now);

/// Throws a Refusal when the file is cut off, much smaller or older than the last good one.
void check_against_last(const SupplementFile& file, const SupplementState& last,
                        const Supplement& supplement);

}  // namespace pricefeed
