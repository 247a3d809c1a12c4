#include "operate/switches.hpp"

#include "import/import.hpp"

namespace pricefeed {
namespace {

template <class T>
bool set_member(Store& store, const std::string& shop, T FeedState::*member, const T& value) {
  Transaction transaction = store.write(Store::Durability::full);
  FeedState feed = store.feeds().create(shop);
  const bool changed = std::exchange(feed.*member, value) != value;
  store.feeds().save(feed);
  transaction.commit();
  return changed;
}

}  // namespace

bool set_paused(Store& store, const std::string& shop, bool paused) {
  return set_member(store, shop, &FeedState::paused, paused);
}

void set_expire_after(Store& store, const std::string& shop, Seconds span) {
  set_member(store, shop, &FeedState::expire_after, span);
}

void snooze(Store& store, const std::string& shop, Time until) {
  set_member(store, shop, &FeedState::snoozed_until, std::optional(until));
}

Report remove_shop(Store& store, const Settings& settings, const std::string& shop,
                   const ImportOptions& options) {
  if (settings.has_file(shop)) {
    set_paused(store, shop, true);
  }
  ShopSettings blank = settings.site.defaults;
  blank.id = shop;
  blank.mapping.is_catalog = shop == catalog_id;
  return import_nothing(store, blank, options);
}

}  // namespace pricefeed
