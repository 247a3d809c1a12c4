#pragma once

#include <string>

#include "place/matching.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Which product a stored offer has and by which key, or why it has none.
std::string match_in_words(Store& store, FeedKey feed, const Head& head, const Offer& offer);

/// Why a growing catalogue has made no product of an unmatched offer's GTIN; empty for any other offer. It
/// may quote other shops.
std::string why_not_grown(Store& store, const Head& head);

}  // namespace pricefeed
