#pragma once

#include <string>
#include <vector>

#include "store/store.hpp"

namespace pricefeed {

/// The stored offer with that id, or else those with that GTIN.
std::vector<std::string> offers_named(Store& store, const FeedState& feed, const std::string& id_or_gtin);

/// The stored ids of the form `id@seller`, up to twenty.
std::vector<std::string> other_sellers_of(Store& store, const FeedState& feed, const std::string& id);

/// The one offer that is meant. Throws a RequestError when there is none, or several.
std::string offer_named(Store& store, const std::string& shop, const std::string& id_or_gtin);

/// Stands for what a page showed of an offer. The price is no part of it.
struct OfferStamp {
  Hash article = 0;
  Hash decisions = 0;  ///< With the product that it had.

  static OfferStamp of(Store& store, FeedKey feed, const std::string& id);
};

/// Stands for what a page showed of a product.
Hash stamp_of(const Offer& product);

}  // namespace pricefeed
