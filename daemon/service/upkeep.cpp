#include "service/upkeep.hpp"

#include <fmt/core.h>

#include "catalog/rematching.hpp"
#include "operate/housekeeping.hpp"
#include "os/worker.hpp"
#include "store/maintenance.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;

Upkeep::Upkeep(DaemonState& daemon)
    : daemon_(daemon),
      store_(daemon.settings()->site.state_dir, Store::Access::write),
      matching_store_(store_.folder().path(), Store::Access::write),
      thread_(repeat_in_background("the upkeep of the database", 3s,
                                   [this](const std::stop_token& stop) { step(stop); })),
      matching_thread_(repeat_in_background("matching by title", 500ms, [this](const std::stop_token& stop) {
        refresh_matching(matching_store_, *daemon_.settings(), system_now, stop);
        matching_store_.rest();
      })) {}

void Upkeep::step(const std::stop_token& stop) {
  try {
    prune_what_is_due(stop);
    const std::int64_t held_back = Maintenance(store_).checkpoint();
    daemon_.with([&](SharedState& shared) { shared.wal_held_back = held_back; });
    store_.rest();
  } catch (const DatabaseFault&) {
    throw;  // The DatabaseWatch tells of it.
  } catch (const std::runtime_error& error) {
    daemon_.with([&](SharedState& shared) {
      shared.write_failures[""] = fmt::format("The database cannot be written: {}. {}", error.what(),
                                              info_of(Code::disk_failing).fix);
    });
    throw;
  }
  daemon_.with([](SharedState& shared) { shared.write_failures.erase(""); });
}

void Upkeep::prune_what_is_due(const std::stop_token& stop) {
  const auto settings = daemon_.settings();
  for (const FeedState& feed : store_.feeds().all(true)) {
    const ShopPointer shop = settings->find(feed.name);
    // The file that cannot be read may ask for a longer history than the default.
    if (!shop && settings->invalid.contains(feed.name)) {
      continue;
    }
    if (shop && shop->expire_after != feed.expire_after) {  // For a shop that is paused, no import brings it.
      Transaction transaction = store_.write(Store::Durability::full);
      store_.feeds().set_expire_after(feed.key, shop->expire_after);
      transaction.commit();
    }
    const auto own = settings->site.keep_by_feed.find(feed.name);
    const Seconds keep = shop                                       ? shop->keep
                         : own != settings->site.keep_by_feed.end() ? own->second
                                                                    : settings->site.defaults.keep;
    const Time now = system_now();
    Time& pruned_at = pruned_at_[feed.name];
    if (!stop.stop_requested() && std::chrono::abs(now - pruned_at) >= std::min<Seconds>(keep, 1h) &&
        prune(store_, feed, keep, now, stop)) {
      pruned_at = now;
    }
  }
}

}  // namespace pricefeed::service
