#include "rules/guard/market_policy.hpp"

#include <algorithm>
#include <map>

namespace pricefeed {

int Market::side_of(Money price, MarketLimits limits) const {
  const auto amount = [](Money money) { return static_cast<double>(money.e4); };
  if (lowest.e4 == 0 || price.e4 == 0) {
    return 0;
  }
  return limits.below > 0 && amount(price) * limits.below < amount(lowest)    ? -1
         : limits.above > 0 && amount(price) > amount(highest) * limits.above ? 1
                                                                              : 0;
}

Witnesses::Witnesses(std::vector<Vote> votes) {
  constexpr std::int64_t whole_vote = 720'720'000;  // It divides evenly among up to 16 offers.
  std::map<FeedKey, std::int64_t> offers;
  for (const Vote& vote : votes) {
    if (offers[vote.shop]++ == 0) {
      shops_.push_back(vote.shop);
    }
  }
  const auto weight_of = [&](const Vote& vote) {
    return whole_vote / offers[vote.shop] + (vote.is_established ? 1 : 0);
  };

  std::int64_t lead_of_dearer = 0;
  for (const Vote& vote : votes) {
    lead_of_dearer += weight_of(vote);
  }
  std::ranges::sort(votes, {}, &Vote::price);
  for (auto vote = votes.begin(); vote != votes.end() && lead_of_dearer >= 0; ++vote) {
    median_ = vote->price;
    lead_of_dearer -= 2 * weight_of(*vote);
  }
  // Between two shops, nothing says which is the outlier.
  std::erase_if(votes, [&](const Vote& vote) {
    return shops_.size() > 2 && Market{1, median_, median_}.side_of(vote.price, {}) != 0;
  });

  for (auto* extremes : {&lowest_, &highest_}) {
    if (!votes.empty()) {
      const auto other =
          std::ranges::find_if(votes, [&](const Vote& vote) { return vote.shop != votes[0].shop; });
      *extremes = {votes[0], other != votes.end() ? *other : Vote{}};
    }
    std::ranges::reverse(votes);
  }
}

Market Witnesses::without(FeedKey shop) const {
  const auto of_others = [&](const std::array<Vote, 2>& extremes) {
    return extremes[extremes[0].shop == shop ? 1 : 0].price;
  };
  return {shops_.size() - static_cast<std::size_t>(std::ranges::count(shops_, shop)), of_others(lowest_),
          of_others(highest_), median_};
}

bool is_much_the_same(Money one, Money other) {
  return 2 * std::max(one, other).e4 <= 3 * std::min(one, other).e4;
}

}  // namespace pricefeed
