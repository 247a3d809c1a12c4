#include "match/peer_clues.hpp"

#include <algorithm>
#include <cmath>

namespace pricefeed {

namespace {

using Characters = Alignment::Characters;

/// From this likeness on, two titles are the same.
constexpr float same_title = 0.99F;

/// Shops pad their titles with words that no product has. Those count for little, and codes for much.
float weight_of_word(const WeighedTitle& title, std::size_t at) {
  const Title::Word& word = title.words[at];
  const float rarity = title.rarities[at] > 0 ? title.rarities[at] : word.has_digit ? 0.8F : 0.2F;
  return word.has_digit && !word.is_measure ? 3 * rarity : rarity;
}

float coverage_of(const WeighedTitle& title, const Characters& shared) {
  Coverage coverage;
  for (std::size_t at = 0; at < title.words.size(); ++at) {
    coverage.add(weight_of_word(title, at), share_of(title.words[at], shared));
  }
  return coverage.share();
}

/// By how much one score is above another, as a strength.
float lead_of(float score, float other) {
  return std::min((score - other) / 10, 1.F);
}

/// `known` is what the offer has in common with the product or its peers, and `best_score` the best of their
/// scores.
void note_missing_article(const PeerComparison& comparison, const Lookalike& article, const Characters& known,
                          float best_score, Clues& clues) {
  const WeighedTitle& offer = comparison.offer;
  const Characters only_in_product = comparison.with_product.of_offer & ~article.in_offer;
  const Characters only_in_article = article.in_offer & ~known;
  float rarest_own_word = 0;
  bool lacks_number = false;
  for (std::size_t at = 0; at < offer.words.size(); ++at) {
    const Title::Word& word = offer.words[at];
    lacks_number = lacks_number || (word.has_digit && share_of(word, only_in_product) > 0);
    if (share_of(word, only_in_article) > 0 && share_of(word, article.in_offer) == 1) {
      rarest_own_word = std::max(rarest_own_word, offer.rarities[at] > 0 ? offer.rarities[at] : 0.6F);
    }
  }
  const auto note = [&](Clue clue, float strength) { clues.note(clue, strength, "", article.words); };
  note(Clue::missing_has_title, if_so(article.likeness >= same_title));
  note(Clue::missing_fits, lead_of(article.score + 3, best_score));
  note(Clue::missing_is_alike, article.likeness * if_so(!lacks_number));
  if (only_in_product.none()) {
    note(Clue::missing_has_all, 1);
    note(Clue::missing_has_code, comparison.with_product.best_code.strength);
    note(Clue::missing_has_more, rarest_own_word);
  }
}

}  // namespace

Lookalike::Lookalike(const WeighedTitle& offer, std::string_view searchable_words, const TitleIndex& index)
    : words(searchable_words) {
  thread_local WeighedTitle title;
  title.assign(words, index);
  const Alignment shared(offer, title);
  in_offer = shared.of_offer;
  likeness = std::sqrt(coverage_of(offer, shared.of_offer) * coverage_of(title, shared.of_product));
  score = Clues(offer, title, shared).score();
}

void note_peer_clues(const PeerComparison& comparison, Clues& clues) {
  const WeighedTitle& offer = comparison.offer;
  const float own_score = clues.score();
  float best_score = own_score;
  Characters known = comparison.with_product.of_offer;
  for (const Lookalike& peer : comparison.peers) {
    known |= peer.in_offer;
    best_score = std::max(best_score, peer.score);
    clues.note(Clue::peer_has_title, if_so(peer.likeness >= same_title));
    clues.note(Clue::peer_fits_better, lead_of(peer.score, own_score), "", peer.words);
  }
  clues.note(Clue::has_peers, if_so(!comparison.peers.empty()));
  clues.note(Clue::peers_have_words,
             coverage_of(offer, known) - coverage_of(offer, comparison.with_product.of_offer));
  for (const Title::Word& word : offer.words) {
    constexpr std::size_t telling_size = 6;
    if (!comparison.peers.empty() && word.has_digit && share_of(word, known) < 1) {
      clues.note(Clue::unknown_number, static_cast<float>(std::min(word.size(), telling_size)) / telling_size,
                 offer[word]);
    }
  }
  for (const Lookalike& article : comparison.missing) {
    note_missing_article(comparison, article, known, best_score, clues);
  }
}

void note_price_clue(float factor, Clues& clues) {
  constexpr float usual = 1.5F;
  constexpr float absurd = 3;
  clues.note(Clue::far_price, std::min(1.F, std::log(factor / usual) / std::log(absurd / usual)));
}

}  // namespace pricefeed
