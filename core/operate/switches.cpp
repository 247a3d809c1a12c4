#include "operate/switches.hpp"

#include <fmt/core.h>

#include "import/import.hpp"
#include "operate/request_error.hpp"

namespace pricefeed {
namespace {

/// Logs `entry`, if it is one, when the value is new.
template <class T>
bool set_member(Store& store, const std::string& shop, T FeedState::*member, const T& value,
                const Override& entry = {}) {
  Transaction transaction = store.write(Store::Durability::full);
  FeedState feed = store.feeds().create(shop);
  const bool changed = std::exchange(feed.*member, value) != value;
  store.feeds().save(feed);
  if (changed && !entry.action.empty()) {
    store.overrides().add(feed.key, entry);
  }
  transaction.commit();
  return changed;
}

/// What is stored can be changed also for a shop whose file is wrong or gone.
ShopSettings settings_or_defaults(const Settings& settings, const std::string& shop) {
  if (const ShopPointer own = settings.find(shop)) {
    return *own;
  }
  ShopSettings blank = settings.site.defaults;
  blank.id = shop;
  blank.mapping.is_catalog = shop == catalog_id;
  return blank;
}

void check_restorable(Store& store, const std::string& shop, RunId run) {
  const FeedKey feed = store.feeds().find(shop).value_or(FeedState{}).key;
  const auto report = store.runs().find(feed, run);
  if (store.history().oldest_whole_run(feed) > run) {
    throw RequestError(fmt::format(
        "The versions of run {} are no longer all kept. The oldest that {} can go back to is run {}.", run,
        shop, store.history().oldest_whole_run(feed)));
  }
  if (!report) {
    throw RequestError(fmt::format(
        "{} has no run {}, or its report is no longer kept. `status {}` lists its runs.", shop, run, shop));
  }
  if (!is_accepted(report->outcome)) {
    throw RequestError(fmt::format("Run {} of {} was {}, so it has no offers to put back.", run, shop,
                                   name_of(report->outcome)));
  }
}

}  // namespace

bool set_paused(Store& store, const std::string& shop, bool paused, const Signature& by, Time now) {
  return set_member(store, shop, &FeedState::paused, paused, {paused ? "pause" : "resume", by, now});
}

void waive(Store& store, const std::string& shop, const std::vector<Code>& codes, Time until,
           const Signature& by, Time now) {
  Transaction transaction = store.write(Store::Durability::full);
  const FeedKey feed = store.feeds().create(shop).key;
  for (const Code code : codes) {
    // No shop announces these, and a waiver would let a broken export wipe it or publish half a price.
    if (info_of(code).outcome != Outcome::held || code == Code::feed_empty || code == Code::feed_truncated ||
        code == Code::reading_doubtful) {
      throw RequestError(fmt::format("{} cannot be waived beforehand.{}", name_of(code),
                                     info_of(code).outcome == Outcome::held
                                         ? " Approve such a feed when it is held."
                                         : " It is no guard."));
    }
    store.overrides().add(
        feed,
        {.action = "waive", .by = by, .time = now, .detail = std::string(name_of(code)), .until = until});
  }
  store.feeds().expire_verdict(feed);
  transaction.commit();
}

void set_expire_after(Store& store, const std::string& shop, Seconds span) {
  set_member(store, shop, &FeedState::expire_after, span);
}

void snooze(Store& store, const std::string& shop, Time until, const Signature& by, Time now) {
  set_member(store, shop, &FeedState::snoozed_until, std::optional(until),
             {.action = "snooze", .by = by, .time = now, .until = until});
}

Report import_on_request(Store& store, const ShopSettings& shop, const ImportOptions& options) {
  Transaction transaction = store.write(Store::Durability::lazy);
  const FeedState feed = store.feeds().create(shop.id);
  if (shop.is_pushed || feed.paused) {
    throw RequestError(fmt::format("{} {}, so it is not imported.", shop.id,
                                   feed.paused ? "is paused" : "pushes its records"));
  }
  store.overrides().add(feed.key, {"import", options.by, options.clock()});
  transaction.commit();
  return import_feed(store, shop, options);
}

Report remove_shop(Store& store, const Settings& settings, const std::string& shop,
                   const ImportOptions& options) {
  if (settings.has_file(shop)) {
    set_paused(store, shop, true, options.by, options.clock());
  }
  return import_nothing(store, settings_or_defaults(settings, shop), options);
}

Report roll_back(Store& store, const Settings& settings, const std::string& shop, RunId run,
                 const ImportOptions& options) {
  return import_past(store, settings_or_defaults(settings, shop), options, run,
                     [&] { check_restorable(store, shop, run); });
}

}  // namespace pricefeed
