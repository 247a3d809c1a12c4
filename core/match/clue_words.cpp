#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "match/clues.hpp"
#include "text/text.hpp"

namespace pricefeed {

// The part of Clues that words them for a reviewer.

/// A code is written in capitals, and other words in quotes.
std::string Clues::quoted(std::string_view piece) const {
  const std::string words = (offer_->holds(piece) ? offer_ : product_)->words_around(piece);
  const bool is_one_code = words.find(' ') == std::string::npos && std::ranges::any_of(words, is_digit);
  return is_one_code ? ascii_upper(words) : fmt::format("\"{}\"", words);
}

std::string Clues::in_words() const {
  constexpr float least_effect = 0.6F;
  const float of_offer = strength_of(Clue::offer_covered);
  const float of_product = strength_of(Clue::product_covered);
  std::vector<std::string> sentences{
      std::min(of_offer, of_product) > 0.9F ? "Nearly all words agree."
      : of_product > 0.95F                  ? "The offer has all of the product's title, and more words."
      : of_offer > 0.95F                    ? "The product has all of the offer's title, and more words."
      : of_offer + of_product > 1           ? "Many words agree."
                                            : "Few words agree."};
  std::vector<std::string_view> forms;  // Several clues share a sentence, which is said once.
  for (const ClueMeaning& meaning : clue_table()) {
    const auto& [strength, in_offer, in_other] = found_.at(static_cast<std::size_t>(meaning.clue));
    const std::string theirs = quoted(in_offer);
    const std::string other = quoted(in_other);
    const bool is_only_partly_shared =
        meaning.clue == Clue::shared_code && run_together(offer_->words_around(in_offer)) != run_together(product_->words_around(in_other));
    if (meaning.sentence.empty() || std::abs(meaning.weight * strength) < least_effect ||
        is_only_partly_shared || std::ranges::count(forms, meaning.sentence) > 0) {
      continue;
    }
    forms.push_back(meaning.sentence);
    sentences.push_back(fmt::format(fmt::runtime(meaning.sentence), theirs, other));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace pricefeed
