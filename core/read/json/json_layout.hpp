#pragma once

#include "read/layout.hpp"

namespace pricefeed {

/// Finds the records: the outermost objects that have an id and a price.
Layout detect_json_layout(const FeedText& text, const ReadOptions& options,
                          const FindEssentials& find_essentials);

}  // namespace pricefeed
