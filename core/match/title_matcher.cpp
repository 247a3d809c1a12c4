#include "match/title_matcher.hpp"

#include <algorithm>
#include <cmath>

#include "match/title.hpp"

namespace pricefeed {

std::span<const Candidate> TitleMatcher::rank(const Article& offer) {
  offer_.assign(words_of(offer, aliases_), index_);
  brand_ = brand_word(offer, aliases_);
  mpn_ = run_together(searchable(offer.mpn));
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
    note_fields(at, index_.filled(rows[at]));
    const float odds = std::exp(candidates_[at].clues.score());
    // One that its GTIN rules out still competes: that it fits best says nothing for the runner-up.
    candidates_[at].confidence = offer.keys.gtin != 0 && index_.filled(rows[at]).gtin ? 0 : odds;
    total += odds;
  }
  std::erase_if(candidates_, [](const Candidate& candidate) { return candidate.confidence == 0; });
  for (Candidate& candidate : candidates_) {
    candidate.confidence /= total * (candidate.clues.takes_a_person() ? 2.F : 1.F);
  }
  std::ranges::sort(candidates_, [](const Candidate& one, const Candidate& other) {
    return std::tie(other.confidence, one.product) < std::tie(one.confidence, other.product);
  });
  return candidates_;
}

void TitleMatcher::note_fields(std::size_t candidate, TitleIndex::Filled filled) {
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
