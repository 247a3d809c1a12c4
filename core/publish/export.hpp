#pragma once

#include <functional>
#include <string_view>

#include <cctz/time_zone.h>

#include "model/report.hpp"
#include "settings/export_settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

struct ExportOptions {
  std::string shop{};  ///< Empty for all.
  bool as_json = false;
  const ExportSettings* partner = nullptr;  ///< Null for the standard columns.
  cctz::time_zone zone{};
};

/// Gives `write` the published offers, a line at a time. Returns the values that did not fit the partner's
/// mapping.
std::vector<Warning> export_offers(Store& store, const ExportOptions& options,
                                   const std::function<void(std::string_view)>& write);

}  // namespace pricefeed
