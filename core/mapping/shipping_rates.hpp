#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pricefeed {

/// The cost of delivery to a home.
struct ShippingRate {
  std::string_view cost;
  bool is_regional = false;
};

/// Reads an amount alone, or Google's text form: `NL::Standard:4.95 EUR,BE:::6,95 EUR`. `orders` are the
/// orders of the parts that the feed's header states. Rates for another country, for pickup or for a single
/// postcode are left out.
void append_home_rates(std::vector<ShippingRate>& rates, std::string_view text,
                       std::span<const std::vector<std::string>> orders, std::string_view country);

}  // namespace pricefeed
