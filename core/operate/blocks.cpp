#include "operate/blocks.hpp"

#include "inspect/suspects.hpp"
#include "model/request_error.hpp"
#include "place/market_review.hpp"
#include "place/place.hpp"

namespace pricefeed {

namespace {

/// Has the offer's head follow an override, if the offer is there.
void place_offer(Store& store, FeedKey feed, const std::string& id, Time now, Prices released = Prices::none,
                 RunId run = 0) {
  if (const auto head = store.records().head(feed, id)) {
    Placements offers{feed, now};
    offers.add(*head).released = released;
    place(store, offers);
    commit_placements(store, offers, {}, run);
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
                  Time now, std::optional<VersionId> shown) {
  const FeedLock lock(store.folder(), shop);
  Transaction transaction = store.write(Store::Durability::full);
  const FeedState feed = store.feeds().find(shop).value();
  const Head head = store.records().head(feed.key, offer).value_or(Head{});
  if (shown && shown != head.version) {
    throw RequestError("{} {} has meanwhile changed, so nothing was released. Look at it again.", shop,
                       printable(offer));
  }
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

}  // namespace pricefeed
