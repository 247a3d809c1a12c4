#include "rules/guard/market_policy.hpp"

#include <algorithm>

#include "property.hpp"

namespace pricefeed {

TEST_CASE("the market that a shop faces does not depend on the order of the votes") {
  check_property([] {
    std::vector<Vote> votes;
    for (std::size_t count = pick(8); count > 0; --count) {
      votes.push_back(
          {static_cast<FeedKey>(pick(4)) + 1, {pick_from(std::array{1, 2, 10, 11, 100, 120})}, pick(2) == 0});
    }
    const Market before = Witnesses(votes).without(1);
    std::ranges::reverse(votes);
    const Market after = Witnesses(votes).without(1);
    RC_ASSERT(std::tie(before.shops, before.lowest, before.highest) ==
              std::tie(after.shops, after.lowest, after.highest));
  });
}

TEST_CASE("an outlier is no witness, so two wrong shops do not outvote three right ones") {
  const Witnesses witnesses({{1, {100}}, {2, {105}}, {3, {110}}, {4, {1}}, {5, {1}}});
  CHECK(witnesses.without(4).side_of({1}, {}) == -1);
  CHECK(witnesses.without(1).side_of({100}, {}) == 0);
}

TEST_CASE("a shop has one vote, however many offers it has") {
  const Witnesses witnesses({{1, {100}}, {2, {105}}, {3, {1}}, {3, {1}}, {3, {1}}});
  CHECK(witnesses.without(3).side_of({1}, {}) == -1);
}

}  // namespace pricefeed
