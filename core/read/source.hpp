#pragma once

#include <string>
#include <string_view>

// A source is where a value comes from: a column, a record's child element or attribute, or an XPath.
namespace pricefeed {

/// The form in which names are compared, so that `Image Link`, `image_link` and `g:image_link` are one.
std::string name_key(std::string_view name);

/// Whether a source is more than a name when the feed is XML.
bool is_xpath(std::string_view source);

/// The child or attribute at which an XPath starts; empty when it could start anywhere.
std::string_view first_step(std::string_view xpath);

}  // namespace pricefeed
