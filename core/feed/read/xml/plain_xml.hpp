#pragma once

#include <string_view>

namespace pricefeed {

/// Whether the element uses so little of XML that it is well-formed if pugixml takes it. That saves the check
/// by expat, which takes three times as long as the parse. False says nothing.
bool is_plain_xml(std::string_view element, std::size_t most_depth);

}  // namespace pricefeed
