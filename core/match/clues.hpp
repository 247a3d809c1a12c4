#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "match/alignment.hpp"

namespace pricefeed {

/// What speaks for or against a product. clues.cpp has each one's weight and wording.
enum class Clue : std::uint8_t {
  offer_covered,
  product_covered,
  plain_product_covered,
  long_stretch,
  product_has_code,
  shared_code,
  whole_code,
  other_digits,
  other_ending,
  longer_code,
  added_suffix,
  similar_code,
  missing_code,
  other_code,
  other_measure,
  other_number,
  other_quantity,
  other_word,
  other_variant,
  accessory,
  missing_brand,
  added_word,
  many_alike,
  replaced,
  inserted,
  other_brand,
  other_part_number,
  count,
};

/// The clues about one product for one offer. It refers to their titles.
class Clues {
 public:
  /// Finds all clues except those that concern other products.
  Clues(const WeighedTitle& offer, const WeighedTitle& product, const Alignment& alignment);

  /// Keeps the strongest. `quote` is the word that shows it.
  void note(Clue clue, float strength, std::string_view quote = "");

  float strength_of(Clue clue) const { return found_.at(static_cast<std::size_t>(clue)).strength; }

  /// The logarithm of the odds of this product against none.
  float score() const;
  /// Whether there is a difference that no likeness makes up for.
  bool takes_a_person() const;

  /// The clues that matter, as phrases: first those for the product, then those against.
  std::vector<std::string> in_words() const;

 private:
  struct Found {
    float strength = 0;
    std::string_view quote;
  };

  const Title* offer_;
  const Title* product_;
  std::array<Found, static_cast<std::size_t>(Clue::count)> found_{};
};

}  // namespace pricefeed
