#pragma once

#include <string>
#include <string_view>

#include "model/size.hpp"

// Reads amounts and packs, such as `750ml`, `0,75 l`, `6 x 33 cl`, `x102g`, `Per 500 g`, `900 г` and `12
// stuks`. The words are under `[sizes]` in the language files.
namespace pricefeed {

/// The size that a title states. Two amounts that differ are none. Doses and dimensions, such as `500 mg` and
/// `55 in`, do not count.
Size size_in_title(std::string_view title);

/// The size in a text that says nothing else. It is empty if a number in it is not understood.
Size parse_size(std::string_view text);

/// The title with each amount in one spelling, so that `0,75 Liter` and `75cl` are both `750ml`.
std::string with_standard_amounts(std::string_view title);

}  // namespace pricefeed
