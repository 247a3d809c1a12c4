#pragma once

#include <memory>

#include "mapping/feed_names.hpp"
#include "mapping/options.hpp"

namespace pricefeed {

/// Some platforms export their header in the shop's language. This gives the preset with the feed's names in
/// the place of the English ones, or null if the language files have no translation that fits the feed.
std::shared_ptr<const Preset> translated_for(const FeedNames& names, const Preset& preset);

}  // namespace pricefeed
