#include "operate/actions/shop_overrides.hpp"

#include "model/request_error.hpp"

namespace pricefeed {

bool set_paused(Store& store, const std::string& shop, bool paused, const Signature& by, Time now) {
  Transaction transaction = store.write(Store::Durability::full);
  const FeedKey feed = store.feeds().create(shop).key;
  const bool changed = store.feeds().set_paused(feed, paused);
  if (changed) {
    store.overrides().add(feed, {paused ? Action::pause : Action::resume, by, now});
  }
  transaction.commit();
  return changed;
}

void snooze(Store& store, const std::string& shop, Time until, const Signature& by, Time now) {
  Transaction transaction = store.write(Store::Durability::full);
  if (const FeedKey feed = store.feeds().create(shop).key; store.feeds().snooze(feed, until)) {
    store.overrides().add(feed, {.action = Action::snooze, .by = by, .time = now, .until = until});
  }
  transaction.commit();
}

// No shop announces the others, and a waiver would let a broken export wipe it or publish half a price.
bool can_be_waived(Code code) {
  return info_of(code).outcome == Outcome::held && code != Code::feed_empty && code != Code::feed_truncated &&
         code != Code::reading_doubtful;
}

void waive(Store& store, const std::string& shop, const std::vector<Code>& codes, Time until,
           const Signature& by, Time now) {
  Transaction transaction = store.write(Store::Durability::full);
  const FeedKey feed = store.feeds().create(shop).key;
  for (const Code code : codes) {
    if (!can_be_waived(code)) {
      throw RequestError("{} cannot be waived beforehand.{}", name_of(code),
                         info_of(code).outcome == Outcome::held ? " Approve such a feed when it is held."
                                                                : " It is no guard.");
    }
    const std::string guard(name_of(code));
    store.overrides().add(feed,
                          {.action = Action::waive, .by = by, .time = now, .detail = guard, .until = until});
  }
  store.feeds().expire_verdict(feed);
  transaction.commit();
}

}  // namespace pricefeed
