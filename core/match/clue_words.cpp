#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "match/clues.hpp"
#include "text/text.hpp"

namespace pricefeed {

// The part of Clues that words them for a reviewer.

static bool looks_like_a_code(std::string_view words) {
  return words.find(' ') == std::string::npos && std::ranges::any_of(words, is_digit) &&
         std::ranges::any_of(words, is_letter);
}

/// A code is written in capitals, and other words in quotes.
std::string Clues::quoted(std::string_view piece) const {
  const std::string words = (offer_->holds(piece) ? offer_ : product_)->words_around(piece);
  return looks_like_a_code(words) ? ascii_upper(words) : fmt::format("\"{}\"", words);
}

std::string Clues::overlap_in_words() const {
  constexpr std::size_t most_named = 6;
  const float of_offer = strength_of(Clue::offer_covered);
  const float of_product = strength_of(Clue::product_covered);
  std::vector<std::string_view> added;
  for (const Title::Word& word : offer_->words) {
    if (share_of(word, shared_in_offer_) < 1 && added.size() < most_named) {
      added.push_back((*offer_)[word]);
    }
  }
  if (of_product > 0.95F) {
    return added.empty()
               ? "The words are the same."
               : fmt::format("The offer has the product's title, and adds \"{}\".", fmt::join(added, " "));
  }
  return added.empty()               ? "The product has all the offer's words, and more."
         : of_offer + of_product > 1 ? "Many words agree."
                                     : "Few words agree.";
}

std::string Clues::in_words() const {
  constexpr float least_effect = 0.6F;
  std::string text = overlap_in_words();
  std::vector<std::string_view> said;  // Several clues share a sentence, which is said once.
  for (const ClueMeaning& meaning : clue_table()) {
    const auto& [strength, in_offer, in_other] = found_.at(static_cast<std::size_t>(meaning.clue));
    const std::string theirs = quoted(in_offer);
    const std::string other = quoted(in_other);
    const bool has_code = looks_like_a_code(theirs) || looks_like_a_code(other);
    const std::string_view sentence =
        has_code ? meaning.sentence : meaning.without_code.value_or(meaning.sentence);
    const bool is_only_partly_shared =
        meaning.clue == Clue::shared_code &&
        run_together(offer_->words_around(in_offer)) != run_together(product_->words_around(in_other));
    if (!sentence.empty() && std::abs(meaning.weight * strength) >= least_effect && !is_only_partly_shared &&
        std::ranges::count(said, sentence) == 0) {
      said.push_back(sentence);
      text += " " + fmt::format(fmt::runtime(sentence), theirs, other);
    }
  }
  return text;
}

}  // namespace pricefeed
