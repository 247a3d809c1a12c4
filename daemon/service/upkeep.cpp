
#include <fmt/core.h>

#include "follow/follower.hpp"
#include "operate/housekeeping.hpp"
#include "operate/shop_editing.hpp"
#include "os/worker.hpp"
#include "place/expiry.hpp"
#include "service/daemon.hpp"
#include "store/maintenance.hpp"
#include "store/store.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;

namespace {

void prune_what_is_due(Store& store, const Settings& settings, std::map<std::string, Time>& last_pruned,
                       const std::stop_token& stop) {
  for (const FeedState& feed : store.feeds().all(true)) {
    const ShopPointer shop = settings.find(feed.name);
    const Time now = system_now();
    // The file that cannot be read may ask for a longer history than the default.
    if (!shop && settings.invalid.contains(feed.name)) {
      continue;
    }
    if (shop &&
        (shop->name != feed.display_name || feed.lasting_for(shop->expire_after, now) != feed.expire_after ||
         shop->guards.implausible != feed.implausible)) {  // For a shop that is paused, no import brings it.
      Transaction transaction = store.write(Store::Durability::full);
      update_shop(store, *shop, std::nullopt, now);
      transaction.commit();
    }
    const auto own = settings.site.keep_by_feed.find(feed.name);
    const Seconds keep = shop                                      ? shop->keep
                         : own != settings.site.keep_by_feed.end() ? own->second
                                                                   : settings.site.defaults.keep;

    Time& pruned_at = last_pruned[feed.name];
    if (!stop.stop_requested() && std::chrono::abs(now - pruned_at) >= std::min<Seconds>(keep, 1h) &&
        prune(store, feed, keep, now, stop)) {
      pruned_at = now;
    }
  }
}

/// A shop that was added in the console and has got a file must stop when that file is deleted.
void forget_replaced_addresses(Store& store, const Settings& settings) {
  for (const auto& [id, edits] : settings.edits) {
    if (const ShopPointer shop = settings.find(id); shop && !shop->file.empty() && edits.contains("url")) {
      if (ShopEditor editor(store, settings, id); editor.edits().contains("url") && editor.has_file()) {
        editor.save({{"url", ""}}, editor.last_edit(), {"pricefeed", "the shop has a file now"},
                    system_now());
      }
    }
  }
}

}  // namespace

std::jthread keep_house(DaemonState& daemon) {
  return repeat_in_background(
      "the upkeep of the database", 3s,
      [&daemon, store = daemon.connect(),
       last_pruned = std::map<std::string, Time>()](const std::stop_token& stop) mutable {
        try {
          prune_what_is_due(*store, *daemon.settings(), last_pruned, stop);
          forget_replaced_addresses(*store, *daemon.settings());
          const std::int64_t held_back = Maintenance(*store).checkpoint();
          daemon.with([&](SharedState& shared) { shared.wal_held_back = held_back; });
          store->rest();
        } catch (const DatabaseFault&) {
          throw;  // `watch_database` tells of it.
        } catch (const std::runtime_error& error) {
          daemon.with([&](SharedState& shared) {
            shared.write_failures[""] = fmt::format("The database cannot be written: {}. {}", error.what(),
                                                    info_of(Code::disk_failing).fix);
          });
          throw;
        }
        daemon.with([](SharedState& shared) { shared.write_failures.erase(""); });
      });
}

std::jthread follow_commits(DaemonState& daemon) {
  return repeat_in_background(
      "following the imports", 500ms, [&daemon, store = daemon.connect()](const std::stop_token& stop) {
        Growth growth;
        for (bool has_more = true; has_more;) {
          const auto start = std::chrono::steady_clock::now();
          has_more = follow_stream(*store, *daemon.settings(), Upkeep::console, growth, stop);
          store->rest();
          // It gives way to imports, and leaves some time to the sinks and the console.
          const auto taken =
              std::chrono::ceil<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
          const bool is_importing =
              daemon.with([](const SharedState& shared) { return !shared.outlook.running.empty(); });
          sleep_for(std::min<std::chrono::milliseconds>(is_importing ? 3 * taken : taken / 2, 5s), stop);
        }
      });
}

}  // namespace pricefeed::service
