#pragma once

#include "read/splitter.hpp"

namespace pricefeed {

std::unique_ptr<Splitter> open_xml_splitter(const FeedText& text, const Layout& layout, Hash seed);

}  // namespace pricefeed
