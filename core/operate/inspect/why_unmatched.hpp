#pragma once

#include <string>

#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// For an offer that its codes have left without a product: why its title has found none, and why none has
/// grown. It may quote other shops. Empty for any other offer.
std::string why_unmatched(Store& store, const Settings& settings, const Head& head, const Offer& offer);

}  // namespace pricefeed
