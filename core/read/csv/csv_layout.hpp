#pragma once

#include "read/layout.hpp"

namespace pricefeed {

/// Finds the separator and the header, which title rows may precede.
Layout detect_csv_layout(const FeedText& text, const ReadOptions& options,
                         const FindEssentials& find_essentials);

}  // namespace pricefeed
