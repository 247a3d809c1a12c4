#include "rules/match/clue_table.hpp"

#include <array>

namespace pricefeed {

std::span<const ClueMeaning> clue_table() {
  using enum Clue;
  using enum WeightOrigin;
  constexpr std::string_view codes_differ = "The model codes differ: {0} and {1}.";
  constexpr std::string_view says_otherwise = "The offer says {0} where the product says {1}.";
  constexpr std::string_view says_more = "Only the offer says {0}.";
  constexpr std::string_view may_be_missing =
      "It may be {1}, which another shop sells and the catalogue lacks.";
  // `./dev tune` fits the weights. docs/matching.md says on which sets.
  static constexpr auto table = std::to_array<ClueMeaning>({
      {offer_covered, "offer_covered", fitted, 4.9F, ""},
      {product_covered, "product_covered", fitted, 5.0F, ""},
      {plain_product_covered, "plain_product_covered", fitted, 5.4F, ""},
      {product_has_code, "product_has_code", fitted, 5.2F, ""},
      {shared_code, "shared_code", fitted, 3.5F, "Both have the model code {1}.", ""},
      {longer_code, "longer_code", fitted, -2.0F, codes_differ, says_otherwise},
      {added_suffix, "added_suffix", fitted, -1.8F, codes_differ, says_otherwise},
      {other_code, "other_code", fitted, -3.8F, codes_differ, says_otherwise},
      {other_measure, "other_measure", fitted, -2.1F, "The sizes differ: {0} and {1}."},
      {other_number, "other_number", fitted, -2.4F, "A number differs: {0} and {1}."},
      {other_colour, "other_colour", fitted, -3.9F, "The colours differ: {0} and {1}."},
      {missing_brand, "missing_brand", fitted, -2.2F, "The offer does not say {1}."},
      {added_word, "added_word", fitted, -1.1F, says_more},
      {many_alike, "many_alike", fitted, -1.1F, "Other products fit the same words."},

      {missing_code, "missing_code", set, -0.6F, "The offer lacks the model code {1}.",
       "The offer does not say {1}."},
      {other_digits, "other_digits", set, -2.8F, codes_differ, says_otherwise},
      {other_ending, "other_ending", set, -2.7F, codes_differ, says_otherwise},
      {other_word, "other_word", set, -2.0F, says_otherwise},
      {other_quantity, "other_quantity", set_to_ask, -9.0F, "The number of pieces differs."},
      {other_size, "other_size", set_to_ask, -5.0F, "The sizes differ: {0} and {1}."},
      {other_variant, "other_variant", set_to_ask, -7.0F, "Only one of them is the variant {0}."},
      {other_fit, "other_fit", set_to_ask, -5.0F, says_otherwise},
      {accessory, "accessory", set_to_ask, -6.0F, "The offer seems to be an accessory for the product."},
      {replaced, "replaced", set_to_ask, -1.0F, says_otherwise},
      {inserted, "inserted", set_to_ask, -1.0F, says_more},
      {other_brand, "other_brand", set_to_ask, -1.0F, "The offer has another brand, {0}."},
      {other_part_number, "other_part_number", set_to_ask, -1.0F, "The part numbers differ."},
      {far_price, "far_price", set_to_ask, -5.0F,
       "The price is far from the other shops' prices for the product."},
      {has_peers, "has_peers", fitted_with_peers, 0.8F, ""},
      {peer_has_title, "peer_has_title", fitted_with_peers, 0.3F,
       "Another shop sells the product under this very title."},
      {peer_fits_better, "peer_fits_better", fitted_with_peers, 5.0F,
       "Another shop sells the product as {1}."},
      {peers_have_words, "peers_have_words", fitted_with_peers, 4.5F,
       "The other shops' titles for the product have the offer's other words too."},
      {unknown_number, "unknown_number", fitted_with_peers, -2.3F,
       "No other shop writes {0} for the product."},
      {missing_has_title, "missing_has_title", fitted_with_peers, -1.7F, may_be_missing},
      {missing_fits, "missing_fits", fitted_with_peers, -1.5F, may_be_missing},
      {missing_is_alike, "missing_is_alike", fitted_with_peers, -0.9F, may_be_missing},
      {missing_has_all, "missing_has_all", fitted_with_peers, -1.9F, may_be_missing},
      {missing_has_code, "missing_has_code", fitted_with_peers, -3.8F, may_be_missing},
      {missing_has_more, "missing_has_more", fitted_with_peers, -1.7F, may_be_missing},
  });
  static_assert(table.size() == static_cast<std::size_t>(count));
  return table;
}

}  // namespace pricefeed
