#pragma once

#include <string_view>

namespace pricefeed {

// What the values outside a feed's records say about its pages. A path has slashes between its steps.

/// Whether the value is the number of records, in all pages or in this one.
bool is_record_count(std::string_view path);

bool is_page_count(std::string_view path);

/// Whether the value is the most records that a page can hold.
bool is_page_size(std::string_view path);

/// Whether the value says that the server has failed, as `"success": false` does.
bool reports_failure(std::string_view path, std::string_view text);

/// Whether the value names the next page, by its address or in any other way.
bool is_about_next_page(std::string_view path);

/// Whether the value is the address of the next page.
bool is_next_address(std::string_view path, std::string_view text);

}  // namespace pricefeed
