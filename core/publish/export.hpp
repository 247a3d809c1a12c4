#pragma once

#include <functional>
#include <string_view>

#include "store/store.hpp"

namespace pricefeed {

enum class ExportFormat { csv, jsonl };

/// Gives `write` the published offers of one shop, or of all when `shop` is empty, a line at a time.
void export_offers(Store& store, std::string_view shop, ExportFormat format,
                   const std::function<void(std::string_view)>& write);

}  // namespace pricefeed
