#pragma once

#include <array>
#include <string>
#include <string_view>

#include "rules/match/alignment.hpp"
#include "rules/match/clue_table.hpp"

namespace pricefeed {

/// The strength of a clue that is there or not.
constexpr float if_so(bool holds) {
  return holds ? 1.F : 0.F;
}

/// The clues about one product for one offer. It refers to their titles.
class Clues {
 public:
  /// Finds all clues except those that concern other products.
  Clues(const WeighedTitle& offer, const WeighedTitle& product, const Alignment& alignment);

  /// Keeps the strongest. `in_offer` and `in_other` are the pieces of the titles that show it.
  void note(Clue clue, float strength, std::string_view in_offer = "", std::string_view in_other = "");

  float strength_of(Clue clue) const { return found_.at(static_cast<std::size_t>(clue)).strength; }

  /// The logarithm of the odds of this product against none.
  float score() const;
  /// Whether there is a difference that no likeness makes up for.
  bool takes_a_person() const;

  /// The clues that matter, as sentences.
  std::string in_words() const;

 private:
  struct Found {
    float strength = 0;
    std::string_view in_offer;
    std::string_view in_other;
  };

  std::string quoted(std::string_view piece) const;
  std::string overlap_in_words() const;

  const WeighedTitle* offer_;
  const WeighedTitle* product_;
  Alignment::Characters shared_in_offer_;
  std::array<Found, static_cast<std::size_t>(Clue::count)> found_{};
};

/// The first word of the title that names an accessory, such as `case`; empty if there is none.
std::string_view accessory_word_in(const Title& title);

}  // namespace pricefeed
