#pragma once

#include <string>

#include "import/place/matching.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Which product a stored offer has and by which key, or why it has none.
std::string match_in_words(Store& store, FeedKey feed, const Head& head, const Offer& offer);

/// An offer that is kept off the page of its GTIN.
struct Misfit {
  Offer offer;
  std::string words;  ///< Why, without a word on other shops.
};

std::vector<Misfit> misfits_of(Store& store, FeedKey feed, std::size_t most);

}  // namespace pricefeed
