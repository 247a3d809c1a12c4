#include "operate/blocks.hpp"

#include "inspect/suspects.hpp"
#include "market/stored_offers.hpp"
#include "model/request_error.hpp"
#include "store/record_writer.hpp"
#include "store/version_stager.hpp"

namespace pricefeed {

namespace {

/// Publishes the staged copy of a withheld version. It is a run of its own, though not the shop's last,
/// because the feed has not been looked at.
RunId release(Store& store, const FeedState& feed, const StoredRecord& withheld, VersionId copy,
              BatchId batch, Time now) {
  const Counts counts{
      .offers = feed.offers, .changed = 1, .matched = feed.matched, .unmatched = feed.offers - feed.matched};
  const RunId run = store.runs().add(
      feed.key, {.shop = feed.name, .time = now, .outcome = Outcome::published, .counts = counts});
  const StoredHead& before = withheld.head;
  const Head head{withheld.version.offer.id,
                  copy,
                  digest_of(withheld.version.offer),
                  0,
                  before.lingers_until,
                  false,
                  {before.match, before.product},
                  before.keys,
                  static_cast<std::uint8_t>(withheld.version.offer.gtin.size())};
  RecordWriter writer(store, feed.key, now);
  writer.put(head, {head.presence(), head.match.found()});
  writer.finish(batch, run);
  store.feeds().expire_verdict(feed.key);  // Its report warns of this price.
  return run;
}

/// Takes the operator's word for a price that the other shops' prices speak against. Returns that price.
std::optional<Money> vouch_for(Store& store, const FeedState& feed, const std::string& offer, Time now) {
  MarketHolds holds(store);
  const auto suspect = suspect_of(store, feed, offer, now);
  if (!suspect || suspect->product.empty()) {
    return std::nullopt;
  }
  holds.release(feed.key, offer, suspect->product, suspect->price);
  if (auto hold = holds.of(feed.key, offer)) {
    if (hold->prices == Prices::both) {
      holds.release(feed.key, offer, hold->product, suspect->offer.price);
      holds.release(feed.key, offer, hold->product, suspect->offer.sale->price);
    }
    hold->prices = Prices::none;
    store_hold_changes(store, {&*hold, 1}, now);
  }
  return suspect->price;
}

}  // namespace

bool block(Store& store, const std::string& shop, const std::string& offer, const Signature& by, Time now) {
  Transaction transaction = store.write(Store::Durability::full);
  const FeedKey feed = store.feeds().find(shop).value().key;
  const bool changed = store.overrides().set_blocked(feed, offer, true, now);
  if (changed) {
    store.overrides().add(feed, {Action::block, by, now, offer});
  }
  transaction.commit();
  return changed;
}

Unblocked unblock(Store& store, const std::string& shop, const std::string& offer, const Signature& by,
                  Time now, std::optional<VersionId> shown) {
  const FeedLock lock(store.folder(), shop);
  const FeedState feed = store.feeds().find(shop).value();
  const auto record = store.records().current(feed.key, offer);
  if (shown && shown != (record ? record->version.id : 0)) {
    throw RequestError("{} {} has meanwhile changed, so nothing was released. Look at it again.", shop,
                       printable(offer));
  }
  Unblocked result{.was_withheld = record && record->version.hold};
  VersionStager stager(store, feed.key, 1);
  const VersionId copy = result.was_withheld
                             ? stager.add(record->version.offer, &record->version, false, std::nullopt,
                                          PriceTimeline(store, feed)
                                              .context_of(record->version.offer, std::nullopt,
                                                          &record->version, record->head.lingers_until, now))
                             : 0;
  stager.finish();

  Transaction transaction = store.write(Store::Durability::full);
  result.was_blocked = store.overrides().set_blocked(feed.key, offer, false, now);
  Override entry{Action::unblock, by, now, offer};
  // To undo a block on an offer that is otherwise online says nothing about its price.
  const bool is_implausible = MarketHolds(store).of(feed.key, offer).has_value();
  if (const auto price = result.was_withheld || is_implausible || !result.was_blocked
                             ? vouch_for(store, feed, offer, now)
                             : std::nullopt) {
    entry.detail = "released the price " + to_string(*price);
    result.was_suspect = true;
  }
  if (result.was_withheld) {
    entry.detail = "released the price " + to_string(lowest_price(record->version.offer, now));
    // The catalogue may have changed its match meanwhile.
    entry.run = release(store, store.feeds().at(feed.key), store.records().current(feed.key, offer).value(),
                        copy, stager.batch(), now);
  }
  result.was_withheld = result.was_withheld || is_implausible;
  if (result.was_blocked || result.was_withheld || result.was_suspect) {
    store.overrides().add(feed.key, entry);
    review_holds_on(store, {store.records().head(feed.key, offer).value_or(StoredHead{}).product}, now);
  }
  transaction.commit();
  return result;
}

}  // namespace pricefeed
