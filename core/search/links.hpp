#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pricefeed {

// The link in a complaint is rarely the very one in the feed. Its scheme, `www.`, case, fragment and tracking
// parameters do not count, nor does another link around it, such as an affiliate's or a mail filter's.

/// The search terms of an offer's link.
std::vector<std::string> link_terms(std::string_view link);

/// The first word of the text that looks like a link, with or without its scheme.
std::optional<std::string> link_among(std::string_view text);

/// An offer fits the link if it has all terms of one of these lists. That is so when it has the same page,
/// and the parameters of one link are all among those of the other.
std::vector<std::vector<std::string>> link_spellings(std::string_view link);

/// The end of a link's path, such as `4711` in `https://example.com/p/4711.html`.
std::string last_step_of(std::string_view link);

}  // namespace pricefeed
