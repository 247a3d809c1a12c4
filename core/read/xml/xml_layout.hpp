#pragma once

#include "read/layout.hpp"

namespace pricefeed {

/// Finds the record: the outermost element that has an id and a price. It is not the most frequent one, since
/// categories may outnumber offers.
Layout detect_xml_layout(const FeedText& text, const ReadOptions& options,
                         const FindEssentials& find_essentials);

}  // namespace pricefeed
