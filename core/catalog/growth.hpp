#pragma once

#include <stop_token>

#include "store/store.hpp"

namespace pricefeed {

/// The id of the product that is made for a GTIN, such as `gtin-8712345678906`.
std::string made_id_of(MatchKey gtin);

/// The digits of a GTIN in its shortest form of 8, 13 or 14.
std::string digits_of(MatchKey gtin);

struct Growth {
  std::int64_t made = 0;
  std::int64_t moved = 0;  ///< Made products that the catalogue now has.

  /// Empty when nothing has happened.
  std::string in_words() const;
};

/// Looks again at each GTIN whose offers or products have changed. It retires the made products that the
/// catalogue now has and, if it `grows`, makes and renames products as the shops agree.
Growth tend_made_products(Store& store, bool grows, const Clock& clock, const std::stop_token& stop);

}  // namespace pricefeed
