#pragma once

#include <string>
#include <string_view>

namespace pricefeed {

/// A text's words without case and accents. Between them is a space where it had one, and else a hyphen for
/// whatever punctuation. A number keeps its decimals, after a point.
std::string searchable(std::string_view text);

/// Joins `searchable` words with nothing between them.
std::string run_together(std::string words);

}  // namespace pricefeed
