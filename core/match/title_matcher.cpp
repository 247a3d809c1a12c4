#include "match/title_matcher.hpp"

#include <algorithm>
#include <cmath>

namespace pricefeed {

std::span<const Candidate> TitleMatcher::rank(const Article& offer) {
  offer_.assign(words_of(offer, aliases_), index_);
  alignments_.clear();
  candidates_.clear();
  const std::vector<TitleIndex::Row> rows = index_.candidates(offer_, most_candidates);
  for (const TitleIndex::Row row : rows) {
    WeighedTitle& product = products_.at(candidates_.size());
    product.assign(index_.words(row), index_);
    candidates_.push_back(
        {index_.product(row), {offer_, product, alignments_.emplace_back(offer_, product)}});
  }
  float total = 1;  // For no product.
  for (std::size_t at = 0; at < rows.size(); ++at) {
    note_rivals(at);
    const float odds = std::exp(candidates_[at].clues.score());
    // One that its GTIN rules out still competes: that it fits best says nothing for the runner-up.
    candidates_[at].confidence = offer.keys.gtin != 0 && index_.has_gtin(rows[at]) ? 0 : odds;
    total += odds;
  }
  std::erase_if(candidates_, [](const Candidate& candidate) { return candidate.confidence == 0; });
  for (Candidate& candidate : candidates_) {
    candidate.confidence /= total;
  }
  std::ranges::sort(candidates_, [](const Candidate& one, const Candidate& other) {
    return std::tie(other.confidence, one.product) < std::tie(one.confidence, other.product);
  });
  return candidates_;
}

void TitleMatcher::note_rivals(std::size_t candidate) {
  const Alignment::Characters& own = alignments_[candidate].of_offer;
  const auto alike = std::ranges::count_if(
      alignments_, [&](const Alignment& other) { return (own & ~other.of_offer).count() <= 2; });
  candidates_[candidate].clues.note(Clue::many_alike, std::log(static_cast<float>(alike)));
}

}  // namespace pricefeed
