#pragma once

#include "read/reader.hpp"

namespace pricefeed {

std::unique_ptr<Reader> open_json_reader(const FeedText& text, const Layout& layout,
                                         const Selection& selection);

}  // namespace pricefeed
