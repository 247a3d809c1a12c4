#include "rules/guard/guards.hpp"

#include <catch2/catch.hpp>

namespace pricefeed {
namespace {

constexpr Baseline hundred{.size = 1000, .offers = 100, .matched = 100, .shown = 100, .day_high = 100};
const Evidence calm{.size = 1000, .offers = 100, .shown = 100};

std::string verdict_on(const Evidence& evidence, const std::optional<Baseline>& baseline = hundred,
                       const std::vector<Reason>& waivers = {}) {
  return codes_of(judge_feed(evidence, baseline, {.has_catalog = true}, waivers));
}

TEST_CASE("each guard passes at its limit, and holds just past it") {
  const auto [count, code] =
      GENERATE(table<Tally Evidence::*, std::string>({{&Evidence::vanished, "offers_removed"},
                                                      {&Evidence::unreadable, "offers_removed"},
                                                      {&Evidence::tripled, "price_jump"},
                                                      {&Evidence::fallen, "price_jump"},
                                                      {&Evidence::other_host, "links_changed"},
                                                      {&Evidence::matches_lost, "unmatched_ratio"},
                                                      {&Evidence::newly_unmatched, "unmatched_ratio"},
                                                      {&Evidence::withheld, "offers_removed"},
                                                      {&Evidence::implausible, "offers_removed"}}));
  Evidence evidence = calm;
  (evidence.*count).count = 25;
  CHECK(verdict_on(evidence).empty());
  (evidence.*count).count = 26;
  CHECK(verdict_on(evidence) == code);
}

TEST_CASE("a file that shrinks by over a quarter is held, and a delta has no size") {
  CHECK(verdict_on({.size = 750, .offers = 100, .shown = 100}).empty());
  CHECK(verdict_on({.size = 749, .offers = 100, .shown = 100}) == "size_shrunk");
  CHECK(verdict_on({.extent = Extent::delta, .delta_size = 50, .offers = 100, .shown = 100}).empty());
}

TEST_CASE("a small shop may change much, but not all, and a small delta anything") {
  constexpr Baseline eight{.size = 1000, .offers = 8, .shown = 8, .day_high = 8};
  CHECK(verdict_on({.size = 1000, .offers = 8, .shown = 8, .fallen = {7}}, eight).empty());
  CHECK(verdict_on({.size = 1000, .offers = 8, .shown = 8, .fallen = {8}}, eight) == "price_jump");
  CHECK(verdict_on({.extent = Extent::delta, .delta_size = 8, .fallen = {8}}, eight).empty());
}

TEST_CASE("a slow drain is held when the shop falls below half of its day's high") {
  constexpr Baseline drained{.size = 1000, .offers = 55, .shown = 55, .day_high = 100};
  CHECK(verdict_on({.size = 1000, .offers = 50, .shown = 50, .vanished = {5}}, drained).empty());
  CHECK(verdict_on({.size = 1000, .offers = 49, .shown = 49, .vanished = {6}}, drained) == "offers_removed");
}

TEST_CASE("an empty feed is held, unless the shop was accepted as empty") {
  CHECK(verdict_on({}, std::nullopt) == "feed_empty");
  CHECK(verdict_on({}, Baseline{}).empty());
}

TEST_CASE("a file that newly ends within a line is held only if its last record differs") {
  CHECK(verdict_on({.size = 1000, .last_record_differs = true, .offers = 100, .shown = 100}).empty());
  CHECK(verdict_on({.size = 1000, .cut_off_part = "", .offers = 100, .shown = 100}) == "feed_truncated");
}

TEST_CASE("withheld prices count as lost offers once their jump is waived") {
  const Evidence fall{.size = 1000, .offers = 100, .shown = 60, .withheld = {40}, .fallen = {40}};
  CHECK(verdict_on(fall) == "price_jump");
  CHECK(verdict_on(fall, hundred, {at_its_worst(Code::price_jump)}) == "offers_removed, price_jump");
}

TEST_CASE("a jump is measured from the published price, so mending a withheld one is none") {
  const auto jumps = [](std::int64_t from, Hold hold, std::int64_t to) {
    Version before{.hold = hold};
    Offer after;
    before.offer.price.e4 = from;
    after.price.e4 = to;
    Evidence evidence;
    evidence.weigh_prices(before, after, {}, [] { return false; });
    return evidence.tripled.count;
  };
  CHECK(jumps(100, {}, 299) == 0);
  CHECK(jumps(100, {}, 300) == 1);
  CHECK(jumps(10, {Prices::both, {100}}, 100) == 0);
}

}  // namespace

}  // namespace pricefeed
