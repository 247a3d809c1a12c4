#pragma once

#include "read/parser.hpp"

namespace pricefeed {

std::unique_ptr<Parser> open_csv_parser(const FeedText& text, const Layout& layout,
                                        const Selection& selection);

}  // namespace pricefeed
