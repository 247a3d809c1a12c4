#pragma once

#include <stop_token>

#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// The id of the product that is made for a GTIN, such as `gtin-8712345678906`.
std::string made_id_of(MatchKey gtin);

/// The id of a product that is made without a GTIN, such as `made-3fa2c81b09e4`.
std::string made_id_from(Hash name);

/// The digits of a GTIN in its shortest form of 8, 13 or 14.
std::string digits_of(MatchKey gtin);

struct Growth {
  std::int64_t made = 0;  ///< From GTINs.
  std::int64_t grouped = 0;
  std::int64_t moved = 0;  ///< Made products whose offers have gone to another product.

  /// Empty when nothing has happened.
  std::string in_words() const;
};

/// Looks again at each GTIN whose offers or products have changed. It finds the misfits, retires the made
/// products that the catalogue now has and, under `grow`, makes and renames products as the shops agree.
void grow_from_gtins(Store& store, const SiteSettings& site, Growth& growth, const Clock& clock,
                     const std::stop_token& stop);

}  // namespace pricefeed
