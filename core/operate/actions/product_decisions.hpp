#pragma once

#include "operate/actions/match_decisions.hpp"

namespace pricefeed {

// The operator's decisions that reach beyond one shop. What cannot be done is a RequestError.

/// Pins every offer with a GTIN to the product, present and future, or clears that pin. `order.offer` is the
/// GTIN. Returns its digits.
std::string decide_gtin(Store& store, const MatchOrder& order);

/// The GTIN of a shop's offer.
std::string gtin_of_offer(Store& store, const std::string& shop, const std::string& offer);

/// Makes a product of the offer that `order` names, and gives the offer that product. `title`, `brand` and
/// `category` of `wanted` replace the offer's unless they are empty. Returns the product.
Offer create_product(Store& store, const Settings& settings, MatchOrder order, const Offer& wanted);

/// The text as it is published; `fallback` if that is empty.
std::string cleaned_or(const std::string& typed, const std::string& fallback);

}  // namespace pricefeed
