#pragma once

#include <span>

#include "match/clues.hpp"

namespace pricefeed {

// The clues that come from the site's other offers.

/// Another shop's title, compared with the offer's.
struct Lookalike {
  /// It refers to `searchable_words`.
  Lookalike(const WeighedTitle& offer, std::string_view searchable_words, const TitleIndex& index);

  std::string_view words;
  Alignment::Characters in_offer;  ///< What the offer has in common with it.
  float likeness = 0;              ///< From 0 to 1: how much of each title the other has.
  float score = 0;                 ///< As if it were a product's title.
};

struct PeerComparison {
  const WeighedTitle& offer;
  const Alignment& with_product;
  std::span<const Lookalike> peers;    ///< The titles under which shops sell the product.
  std::span<const Lookalike> missing;  ///< The titles of articles that the catalogue lacks.
};

void note_peer_clues(const PeerComparison& comparison, Clues& clues);

/// The offer's price is that many times above or below those of the product's other offers.
void note_price_clue(float factor, Clues& clues);

}  // namespace pricefeed
