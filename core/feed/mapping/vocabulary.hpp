#pragma once

#include <string_view>

// The words in which shops say standard things. What is not understood gives empty text or false.
namespace pricefeed {

/// `in_stock`, `out_of_stock`, `preorder` or `backorder`. A count is in stock when it is above zero.
std::string_view availability_of(std::string_view text);

/// `new`, `used` or `refurbished`.
std::string_view condition_of(std::string_view text);

/// `true` or `false`.
std::string_view truth_of(std::string_view text);

bool means_free(std::string_view text);
bool means_total(std::string_view text);

/// Whether a shipping service of this name leaves it to the customer to fetch the parcel.
bool means_pickup(std::string_view service);

}  // namespace pricefeed
