#include "import/place/expiry.hpp"

#include "import/place/place.hpp"

namespace pricefeed {

void add_all_offers(Store& store, Placements& offers) {
  store.records().for_each_head(offers.feed, [&, known = offers.records.size()](const Head& head) {
    if (head.digest && !offers.has(head.record, known)) {
      offers.add(head);
    }
  });
  offers.sort();
}

void update_shop(Store& store, const ShopSettings& shop, std::optional<Time> confirmed_at, Time now,
                 bool has_ended_expiry) {
  const FeedState before = store.feeds().state_of(shop.id);
  const bool moves_expiry = confirmed_at || before.lasting_for(shop.expire_after, now) > before.expire_after;
  if (before.expires_at() < now && moves_expiry && !has_ended_expiry) {
    Placements offers{before.key, now};
    add_all_offers(store, offers);
    place(store, offers, {.ends_expiry = true});
    commit_placements(store, offers);
  }
  if (confirmed_at) {
    store.feeds().confirm(before.key, *confirmed_at);
  }
  store.feeds().store_settings(before.key, shop.name, shop.expire_after, shop.guards.implausible, now);
}

}  // namespace pricefeed
