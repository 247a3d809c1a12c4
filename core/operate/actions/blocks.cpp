#include "operate/actions/blocks.hpp"

#include "import/place/market_review.hpp"
#include "import/place/place.hpp"
#include "operate/inspect/suspects.hpp"
#include "store/market/released_prices.hpp"

namespace pricefeed {

namespace {

/// Has the offer's head follow an override, if the offer is there.
void place_offer(Store& store, FeedKey feed, const std::string& id, Time now, Prices released = Prices::none,
                 RunId run = 0, const PlacingRules& rules = {}) {
  if (const auto head = store.records().head(feed, id)) {
    Placements offers{feed, now};
    offers.add(*head).released = released;
    place(store, offers, rules);
    commit_placements(store, offers, rules, run);
    review_markets(store, now);
  }
}

/// To publish a price that its own last one withheld is a run of its own. It is not the shop's last, because
/// the feed has not been looked at.
RunId add_releasing_run(Store& store, const FeedState& feed, Time now) {
  const Counts counts{
      .offers = feed.offers, .changed = 1, .matched = feed.matched, .unmatched = feed.offers - feed.matched};
  return store.runs().add(feed.key,
                          {.shop = feed.name, .time = now, .outcome = Outcome::published, .counts = counts});
}

}  // namespace

bool block(Store& store, const std::string& shop, const std::string& offer, const Signature& by, Time now) {
  Transaction transaction = store.write(Store::Durability::full);
  const FeedKey feed = store.feeds().find(shop).value().key;
  const bool changed = store.overrides().set_blocked(feed, offer, true);
  if (changed) {
    store.overrides().add(feed, {Action::block, by, now, offer});
    place_offer(store, feed, offer, now);
  }
  transaction.commit();
  return changed;
}

Unblocked unblock(Store& store, const std::string& shop, const std::string& offer, const Signature& by,
                  Time now) {
  const FeedLock lock(store.folder(), shop);
  Transaction transaction = store.write(Store::Durability::full);
  const FeedState feed = store.feeds().find(shop).value();
  const Head head = store.records().head(feed.key, offer).value_or(Head{});
  Unblocked result{store.overrides().set_blocked(feed.key, offer, false), any(head.offline.withheld())};
  Override entry{Action::unblock, by, now, offer};
  Prices released = Prices::none;
  // To undo a block on an offer that is otherwise online says nothing about its price.
  if (const auto suspect =
          result.was_withheld || !result.was_blocked ? suspect_of(store, feed, offer, now) : std::nullopt) {
    released = result.was_withheld ? head.offline.withheld() : Terms::of(suspect->offer).applying_at(now);
    result.was_suspect = !suspect->product.empty();
    entry.detail = "released the price " + to_string(suspect->price);
    entry.run =
        any(head.offline.absurd()) ? std::optional(add_releasing_run(store, feed, now)) : std::nullopt;
  }
  if (result.was_blocked || any(released)) {
    store.overrides().add(feed.key, entry);
    place_offer(store, feed.key, offer, now, released, entry.run.value_or(0));
  }
  transaction.commit();
  return result;
}

void restore_restraint(Store& store, const std::string& shop, const std::string& offer,
                       const BlockAndHold& before, const Signature& by, Time now) {
  const FeedLock lock(store.folder(), shop);
  Transaction transaction = store.write(Store::Durability::full);
  const FeedKey feed = store.feeds().find(shop).value().key;
  store.overrides().set_blocked(feed, offer, before.is_blocked);
  store.overrides().add(feed, {Action::undo, by, now, offer});
  for (const Money price : before.doubted_prices) {
    ReleasedPrices(store).remove(feed, offer, price);
  }
  place_offer(store, feed, offer, now, Prices::none, 0, {.restored_hold = before.hold});
  transaction.commit();
}

BlockAndHold BlockAndHold::of(Store& store, const FeedState& feed, const std::string& offer, Time now) {
  BlockAndHold restraint{store.overrides().is_blocked(feed.key, offer)};
  if (const auto suspect = suspect_of(store, feed, offer, now)) {
    const Terms terms = Terms::of(suspect->offer);
    restraint.hold = store.records().current(feed.key, offer).value().version.hold;
    restraint.doubted_prices = {terms.price, terms.sale_price};
  }
  return restraint;
}

}  // namespace pricefeed
