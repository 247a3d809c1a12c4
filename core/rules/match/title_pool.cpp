#include "rules/match/title_pool.hpp"

#include <numeric>

namespace pricefeed {

TitlePool::TitlePool() {
  std::ranges::transform(Likeness::weights(), weights.begin(), &Likeness::Weight::value);
}

void TitlePool::add(std::string_view words, std::string_view brand, const Claim& claim) {
  titles_.add(brand.substr(0, brand.find('-')), words, {});
  claims_.push_back(claim);
}

void TitlePool::seal() {
  telling_words_.emplace(titles_, claims_);
  titles_.seal();
}

// The first row is mostly compared with several others, so it stays loaded.
std::pair<const ClaimedTitle&, const ClaimedTitle&> TitlePool::Comparer::load(Row one, Row other) {
  for (std::size_t side = 0; const Row row : {one, other}) {
    if (ClaimedTitle& title = titles_.at(side); std::exchange(loaded_.at(side++), row) != row) {
      title.assign(pool_.titles_.words(row), pool_.titles_);
      title.claim = pool_.claims_[row];
      title.brand = pool_.titles_.product(row);
    }
  }
  return {titles_.at(one < other ? 0 : 1), titles_.at(one < other ? 1 : 0)};
}

Likeness TitlePool::Comparer::likeness(Row one, Row other) {
  const auto [first, second] = load(one, other);
  return {first, second, pool_.telling_words_.value()};
}

std::string_view TitlePool::Comparer::hard_limit(Row one, Row other) {
  const auto [first, second] = load(one, other);
  return hard_limit_between(first, second);
}

float TitlePool::Comparer::score(Row one, Row other) {
  return std::transform_reduce(pool_.weights.begin(), pool_.weights.end(), likeness(one, other).signs.begin(),
                               0.F);
}

std::vector<TitlePool::Row> TitlePool::Comparer::candidates(Row row) {
  constexpr std::size_t most = 16;
  const std::uint32_t shop = pool_.claims_[row].shop;
  load(row, loaded_[1] != UINT32_MAX ? loaded_[1] : row);
  return pool_.titles_.candidates(titles_[0], most,
                                  [&](Row other) { return pool_.claims_[other].shop != shop; });
}

std::vector<TitlePool::Neighbour> TitlePool::Comparer::neighbours(Row row) {
  constexpr float hopeless = -3;
  std::vector<Neighbour> found;
  for (const Row other : candidates(row)) {
    const auto [first, second] = load(row, other);
    if (const float odds = plain_limit_between(first, second).empty() ? score(row, other) : hopeless;
        odds > hopeless && hard_limit(row, other).empty()) {
      found.push_back({other, odds});
    }
  }
  return found;
}

}  // namespace pricefeed
