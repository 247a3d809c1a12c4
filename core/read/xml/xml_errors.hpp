#pragma once

#include <expat.h>

#include "read/feed_text.hpp"

namespace pricefeed {

/// Puts expat's error at `offset` into words that say how to mend it.
[[noreturn]] void refuse_xml(const FeedText& text, XML_Error error, std::int64_t offset);

}  // namespace pricefeed
