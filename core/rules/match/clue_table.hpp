#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace pricefeed {

/// What speaks for or against a product.
enum class Clue : std::uint8_t {
  offer_covered,
  product_covered,
  plain_product_covered,
  product_has_code,
  shared_code,
  longer_code,
  added_suffix,
  other_code,
  other_measure,
  other_number,
  other_colour,
  missing_brand,
  added_word,
  many_alike,
  missing_code,
  other_digits,
  other_ending,
  other_word,
  other_quantity,
  other_size,
  other_variant,
  other_fit,
  accessory,
  replaced,
  inserted,
  other_brand,
  other_part_number,
  far_price,
  has_peers,
  peer_has_title,
  peer_fits_better,
  peers_have_words,
  unknown_number,
  missing_has_title,
  missing_fits,
  missing_is_alike,
  missing_has_all,
  missing_has_code,
  missing_has_more,
  count,
};

/// Where a clue's weight comes from.
enum class WeightOrigin : std::uint8_t {
  fitted,             ///< From labelled offers and a catalogue.
  fitted_with_peers,  ///< From the same, beside shops that send codes.
  set,                ///< By hand, since the labelled sets have too few such offers.
  set_to_ask,         ///< The same, and at full strength the match takes a person.
};

struct ClueMeaning {
  Clue clue;
  std::string_view name;
  WeightOrigin weighing;
  float weight;
  /// {0} is what shows the clue in the offer's title, and {1} in the other title.
  std::string_view sentence;
  /// Takes the sentence's place when neither piece looks like a model code.
  std::optional<std::string_view> without_code{};
};

/// The logarithm of the odds of a product about which nothing is known.
inline constexpr float prior_score = -8.3F;

/// A wrong match costs more than a missed one, so all that competes with a candidate counts this many times.
inline constexpr float caution = 4;

/// How sure a candidate with those odds is, when all candidates and no product have `total` odds.
constexpr float confidence_of(float odds, float total) {
  return odds / (odds + caution * (total - odds));
}

/// In the order of `Clue`.
std::span<const ClueMeaning> clue_table();

}  // namespace pricefeed
