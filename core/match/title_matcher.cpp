#include "match/title_matcher.hpp"

#include <algorithm>
#include <cmath>

#include "match/title.hpp"

namespace pricefeed {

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
    note_rivals(at);
    note_fields(at);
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

void TitleMatcher::note_fields(std::size_t candidate) {
  const TitleIndex::Filled filled = index_.filled(candidates_[candidate].row);
  const auto lacks = [&](const std::string& text) {
    return products_.at(candidate).text.find(text) == std::string::npos ? 1.F : 0.F;
  };
  Clues& clues = candidates_[candidate].clues;
  clues.note(Clue::other_brand, filled.brand ? lacks(brand_.substr(0, brand_.find('-'))) : 0, brand_);
  clues.note(Clue::other_part_number, filled.mpn ? lacks(mpn_) : 0);
}

void TitleMatcher::note_rivals(std::size_t candidate) {
  const Alignment::Characters& own = alignments_[candidate].of_offer;
  const auto alike = std::ranges::count_if(
      alignments_, [&](const Alignment& other) { return (own & ~other.of_offer).count() <= 2; });
  candidates_[candidate].clues.note(Clue::many_alike, std::log(static_cast<float>(alike)));
}

}  // namespace pricefeed
