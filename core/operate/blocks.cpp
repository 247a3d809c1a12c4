#include "operate/blocks.hpp"

#include <fmt/core.h>

#include "model/gtin.hpp"
#include "model/text.hpp"
#include "model/wording.hpp"
#include "operate/request_error.hpp"
#include "store/feed_folder.hpp"

namespace pricefeed {
namespace {

/// A run of its own, though not the shop's last: the feed has not been looked at.
RunId release(Store& store, const FeedState& feed, Version version, Time now) {
  const Counts counts{
      .offers = feed.offers, .changed = 1, .matched = feed.matched, .unmatched = feed.offers - feed.matched};
  const RunId run = store.runs().add(
      feed.key, {.shop = feed.name, .time = now, .outcome = Outcome::published, .counts = counts});
  store.runs().set_file(run, feed.accepted.value());
  const Batch batch = store.versions().open_batch(feed.key, 1);
  version.previous = std::exchange(version.id, batch.first);
  version.number = store.backdated().next_number(feed.key, version.offer.id, version.number);
  version.hold.reset();
  store.versions().append({&version, 1});
  store.heads().release(feed.key, version.offer.id, version.id);
  store.versions().commit_batch(batch.id, {run, now, now});
  store.feeds().expire_verdict(feed.key);  // Its report warns of this price.
  return run;
}

/// False when it was so already.
bool set_blocked(Store& store, FeedKey feed, const std::string& offer, bool blocked, Time now) {
  const bool changed = store.overrides().set_blocked(feed, offer, blocked);
  if (const auto head = store.heads().find(feed, offer); head && changed) {
    store.stream().touch(feed, {&head->version, 1}, now);
  }
  return changed;
}

}  // namespace

std::vector<std::string> offers_named(Store& store, const FeedState& feed, const std::string& id_or_gtin) {
  std::string id;
  if (find_invalid_utf8(id_or_gtin) == std::string::npos) {
    assign_clean(id, id_or_gtin);
  }
  if (store.heads().find(feed.key, id) || store.overrides().is_blocked(feed.key, id)) {
    return {id};
  }
  const auto gtin = Gtin::parse(id);
  return gtin ? store.heads().with_gtin(feed.key, gtin->number()) : std::vector<std::string>();
}

std::string offer_named(Store& store, const std::string& shop, const std::string& id_or_gtin) {
  const std::vector<std::string> ids =
      offers_named(store, store.feeds().find(shop).value_or(FeedState{}), id_or_gtin);
  if (ids.size() != 1) {
    throw RequestError(
        ids.empty()
            ? fmt::format(
                  "{} has no stored offer with the id or GTIN \"{}\". `explain` looks in its feed too.", shop,
                  printable(id_or_gtin))
            : fmt::format("Several offers of {} have that GTIN. Name one: {}.", shop, listed(ids)));
  }
  return ids.front();
}

bool block(Store& store, const std::string& shop, const std::string& offer, const Signature& by, Time now) {
  Transaction transaction = store.write(Store::Durability::full);
  const FeedKey feed = store.feeds().find(shop).value().key;
  const bool changed = set_blocked(store, feed, offer, true, now);
  if (changed) {
    store.overrides().add(feed, {"block", by, now, offer});
  }
  transaction.commit();
  return changed;
}

Unblocked unblock(Store& store, const std::string& shop, const std::string& offer, const Signature& by,
                  Time now) {
  const FeedFolder lock(store.folder(), shop);
  Transaction transaction = store.write(Store::Durability::full);
  const FeedState feed = store.feeds().find(shop).value();
  const auto head = store.heads().find(feed.key, offer);
  Version version;
  const Unblocked result{set_blocked(store, feed.key, offer, false, now),
                         head && store.versions().load(head->version, version) && version.hold};
  Override entry{"unblock", by, now, offer};
  if (result.was_withheld) {
    entry.detail = "released the price " + to_string(lowest_price(version.offer, now));
    entry.run = release(store, feed, version, now);
  }
  if (result.was_blocked || result.was_withheld) {
    store.overrides().add(feed.key, entry);
  }
  transaction.commit();
  return result;
}

}  // namespace pricefeed
