#pragma once

#include <bitset>
#include <vector>

#include "rules/match/title_index.hpp"

namespace pricefeed {

/// A title with the rarity of each of its words in the catalogue, and the size that it states.
struct WeighedTitle : Title {
  void assign(std::string_view searchable_words, const TitleIndex& titles);

  std::vector<float> rarities;
  Size size;
  const TitleIndex* index = nullptr;
};

/// What an offer's title and a product's have in common.
struct Alignment {
  using Characters = std::bitset<Title::longest + 1>;

  Alignment(const WeighedTitle& offer, const WeighedTitle& product);

  /// The part of a code of the product's that the offer has too.
  struct Code {
    float strength = 0;  ///< Up to 1, for a long one that no other product has.
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t end_in_offer = 0;
  };

  Characters of_offer;
  Characters of_product;

  Code best_code;
  Code whole_code;  ///< The best that both have from end to end.

 private:
  void note_codes(const WeighedTitle& offer, const WeighedTitle& product, std::size_t begin, std::size_t end,
                  std::size_t begin_in_offer);
};

/// True if one letter is added or replaced, or two letters have changed places.
bool differ_by_a_typo(std::string_view one, std::string_view other);

/// True for a word and its plural, its abbreviation or itself with a wrong letter.
bool are_akin(std::string_view one, std::string_view other);

/// Of a word that `is_cut_off`, any start will do.
bool has_akin_word(const Title& title, std::string_view word, bool is_cut_off);

/// How much of the word is among the shared characters, from 0 to 1.
float share_of(const Title::Word& word, const Alignment::Characters& shared);

/// A mean of such shares, in which rare words count for more.
struct Coverage {
  float covered = 0;
  float whole = 0;

  void add(float weight, float share) {
    covered += weight * share;
    whole += weight;
  }
  float share() const { return whole > 0 ? covered / whole : 0; }
};

}  // namespace pricefeed
