#pragma once

#include "import/catalog/growth.hpp"

namespace pricefeed {

/// Under `grow`, groups the offers that codes have left without a product by their titles, and gives each
/// group of enough shops a product. In any case it retires the grouped products whose offers have all gone to
/// others.
void grow_from_titles(Store& store, const Settings& settings, Growth& growth, const Clock& clock,
                      const std::stop_token& stop);

}  // namespace pricefeed
