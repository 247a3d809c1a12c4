#include "mapping/shipping_rates.hpp"

#include <algorithm>
#include <array>

#include "mapping/vocabulary.hpp"
#include "read/shipping_text.hpp"
#include "text/text.hpp"

namespace pricefeed {
namespace {

/// `1011` and `SW1A 1AA` are, and `1000-9999`, `94*` and `NL-NH` are not.
bool is_single_postcode(std::string_view area) {
  return std::ranges::count_if(area, is_digit) >= 2 && area.size() >= 4 &&
         area.find('*') == std::string_view::npos &&
         (area.find('-') == std::string_view::npos || (area.size() == 6 && is_digit(area.front())));
}

ShippingParts parts_of(std::string_view rate, std::span<const std::vector<std::string>> orders) {
  std::array<std::string_view, 12> parts;
  std::size_t count = 0;
  for (std::size_t begin = 0; begin <= rate.size() && count < parts.size(); ++count) {
    const std::size_t end = std::min(rate.find(':', begin), rate.size());
    parts.at(count) = trim(rate.substr(begin, end - begin));
    begin = end + 1;
  }
  auto order = std::ranges::find(orders, count, &std::vector<std::string>::size);
  // Shops leave out the times at the end of a rate.
  if (order == orders.end()) {
    order = std::ranges::find_if(orders, [&](const auto& names) {
      return names.size() > count &&
             std::ranges::find(names, "price") < names.begin() + static_cast<std::ptrdiff_t>(count);
    });
  }
  if (order == orders.end()) {
    return {parts[0], count > 3 ? parts[1] : "", count > 2 ? parts[count > 3 ? 2 : 1] : "",
            parts.at(std::min<std::size_t>(count, 4) - 1)};
  }
  ShippingParts named;
  for (std::size_t at = 0; at < count; ++at) {
    named.take((*order)[at], parts.at(at));
  }
  return named;
}

}  // namespace

void append_home_rates(std::vector<ShippingRate>& rates, std::string_view text,
                       std::span<const std::vector<std::string>> orders, std::string_view country) {
  if (text.find(':') == std::string_view::npos) {
    rates.push_back({text});
    return;
  }
  for (std::size_t begin = 0, at = 0; at <= text.size(); ++at) {
    const bool next_begins = at < text.size() && (text[at] == ';' || text[at] == ',') &&
                             trim(text.substr(at + 1)).substr(0, 3).ends_with(':');
    if (at < text.size() && !next_begins) {
      continue;
    }
    const ShippingParts rate = parts_of(text.substr(begin, at - begin), orders);
    begin = at + 1;
    const bool is_abroad =
        !country.empty() && rate.country.size() == 2 && ascii_upper(rate.country) != country;
    if (!is_abroad && !is_single_postcode(rate.area) && !means_pickup(rate.service)) {
      rates.push_back({rate.price, !rate.area.empty()});
    }
  }
}

}  // namespace pricefeed
