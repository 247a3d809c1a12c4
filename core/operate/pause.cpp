#include "operate/pause.hpp"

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

}  // namespace pricefeed
