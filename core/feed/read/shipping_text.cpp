#include "feed/read/shipping_text.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace pricefeed {

void ShippingParts::take(std::string_view name, std::string_view value) {
  name.remove_prefix(name.starts_with("g:") ? 2 : 0);
  if (value = trim(value); value.empty()) {
    return;
  }
  if (name == "country") {
    country = value;
  } else if (name == "service") {
    service = value;
  } else if (name == "price") {
    price = value;
  } else if (name == "postal_code" || name == "postalCode" || name == "postalcode") {
    area = value;
  } else if (area.empty() && (name == "region" || name.starts_with("location"))) {
    area = "region";  // A location's number must not pass for a postcode.
  }
}

std::string ShippingParts::text() const {
  std::string text;
  for (const std::string_view part : {country, area, service}) {
    std::ranges::replace_copy_if(
        part, std::back_inserter(text), [](char c) { return c == ':' || c == ',' || c == ';'; }, ' ');
    text += ':';
  }
  return text.append(price);
}

}  // namespace pricefeed
