#include "rules/match/title_matcher.hpp"

#include <algorithm>
#include <cmath>

#include "rules/match/title.hpp"

namespace pricefeed {
namespace {

struct PeerComparison {
  const WeighedTitle& offer;
  const Alignment& with_product;
  std::span<const Lookalike> peers;    ///< The titles under which shops sell the product.
  std::span<const Lookalike> missing;  ///< The titles of articles that the catalogue lacks.
};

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

/// Notes the clues that come from the site's other offers.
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

/// The offer's price is `factor` times above or below those of the product's other offers.
void note_price_clue(float factor, Clues& clues) {
  constexpr float usual = 1.5F;
  constexpr float absurd = 3;
  clues.note(Clue::far_price, std::min(1.F, std::log(factor / usual) / std::log(absurd / usual)));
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

std::span<const Candidate> TitleMatcher::rank(const Article& offer, const SiteKnowledge& site) {
  offer_.assign(words_of(offer, aliases_), index_);
  brand_ = brand_word(offer, aliases_);
  mpn_ = run_together(searchable(offer.mpn));
  alignments_.clear();
  candidates_.clear();
  for (const TitleIndex::Row row : index_.candidates(offer_, most_candidates)) {
    if (index_.product(row) != site.hidden_product) {
      WeighedTitle& product = products_.at(candidates_.size());
      product.assign(index_.words(row), index_);
      candidates_.push_back(
          {index_.product(row), {offer_, product, alignments_.emplace_back(offer_, product)}, 0, row});
    }
  }
  for (std::size_t at = 0; at < candidates_.size(); ++at) {
    note_rivals_and_fields(at);
  }
  ask_the_site(site);
  share_out_confidence(offer.keys.gtin != 0);
  return candidates_;
}

// Each product's peers have to be read from the store, so only the candidates that have a chance are looked
// at.
void TitleMatcher::ask_the_site(const SiteKnowledge& site) {
  constexpr std::size_t most_asked = 3;
  constexpr std::size_t most_missing = 10;
  constexpr float least_score = -9;
  constexpr float most_behind = 6;
  std::vector<std::pair<float, std::size_t>> ranking;
  for (std::size_t at = 0; at < candidates_.size(); ++at) {
    ranking.emplace_back(candidates_[at].clues.score(), at);
  }
  std::ranges::sort(ranking, std::greater());
  if (!site.peers_of || ranking.empty() || ranking.front().first < least_score) {
    return;
  }
  missing_.clear();
  for (const TitleIndex::Row row : site.missing_articles != nullptr
                                       ? site.missing_articles->candidates(offer_, most_missing)
                                       : std::vector<TitleIndex::Row>()) {
    if (site.missing_articles->product(row) != site.own_shop) {
      missing_.emplace_back(offer_, site.missing_articles->words(row), index_);
    }
  }
  for (const auto& [score, at] : std::span(ranking).first(std::min(ranking.size(), most_asked))) {
    if (score < std::max(least_score, ranking.front().first - most_behind)) {
      break;
    }
    Candidate& candidate = candidates_[at];
    const Peers peers = site.peers_of(candidate.product);
    peers_.clear();
    for (const std::string_view title : peers.titles) {
      peers_.emplace_back(offer_, title, index_);
    }
    // A product without a GTIN may be the very article that seems to be missing.
    note_peer_clues({offer_, alignments_[at], peers_,
                     index_.filled(candidate.row).gtin ? missing_ : std::span<const Lookalike>()},
                    candidate.clues);
    note_price_clue(peers.price_factor, candidate.clues);
  }
}

void TitleMatcher::share_out_confidence(bool has_gtin) {
  float total = 1;  // For no product.
  for (Candidate& candidate : candidates_) {
    total += candidate.confidence = std::exp(candidate.clues.score());
  }
  // One that its GTIN rules out has still competed: that it fits best says nothing for the runner-up.
  std::erase_if(candidates_,
                [&](const Candidate& candidate) { return has_gtin && index_.filled(candidate.row).gtin; });
  for (Candidate& candidate : candidates_) {
    candidate.confidence =
        confidence_of(candidate.confidence, total) / (candidate.clues.takes_a_person() ? 2.F : 1.F);
  }
  std::ranges::sort(candidates_, [](const Candidate& one, const Candidate& other) {
    return std::tie(other.confidence, one.product) < std::tie(one.confidence, other.product);
  });
}

/// Notes the clues that come from the other candidates, and from the product's brand and part number.
void TitleMatcher::note_rivals_and_fields(std::size_t candidate) {
  Clues& clues = candidates_[candidate].clues;
  const Characters& own = alignments_[candidate].of_offer;
  const auto alike = std::ranges::count_if(
      alignments_, [&](const Alignment& other) { return (own & ~other.of_offer).count() <= 2; });
  clues.note(Clue::many_alike, std::log(static_cast<float>(alike)));

  const TitleIndex::Filled filled = index_.filled(candidates_[candidate].row);
  const std::string& text = products_.at(candidate).text;
  const auto lacks = [&](const std::string& piece) { return text.find(piece) == std::string::npos; };
  clues.note(Clue::other_brand, if_so(filled.brand && lacks(brand_.substr(0, brand_.find('-')))), brand_);
  clues.note(Clue::other_part_number, if_so(filled.mpn && lacks(mpn_)));
}

}  // namespace pricefeed
