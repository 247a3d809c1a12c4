#include "base/os/worker.hpp"
#include "base/text/wording.hpp"
#include "import/place/expiry.hpp"
#include "operate/actions/housekeeping.hpp"
#include "operate/actions/shop_editing.hpp"
#include "operate/follow/follower.hpp"
#include "operate/inspect/verify.hpp"
#include "publish/sinks/sink_runner.hpp"
#include "service/daemon.hpp"
#include "store/maintenance.hpp"
#include "store/records/stream.hpp"
#include "store/store.hpp"

// The background jobs that service/daemon.hpp lists, except for the alerts.
namespace pricefeed::service {

using namespace std::chrono_literals;
using std::chrono::milliseconds;
using std::chrono::steady_clock;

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
        editor.save({{"url", ""}}, {"pricefeed", "the shop has a file now"}, system_now());
      }
    }
  }
}

struct UnsavedSilence {
  std::optional<Time> confirmed_at;  ///< The push that the silence follows.
  milliseconds silence{0};
};

void add_silence(Store& store, const Settings& settings, milliseconds elapsed,
                 std::map<FeedKey, UnsavedSilence>& by_feed) {
  std::vector<FeedKey> due;

  for (const auto& [id, shop] : settings.shops) {
    const auto feed = shop->is_pushed ? store.feeds().find(id) : std::nullopt;
    if (!feed || !feed->confirmed_at || feed->paused || feed->silent_for >= feed->expire_after) {
      continue;
    }
    UnsavedSilence& unsaved = by_feed[feed->key];
    unsaved.silence = std::exchange(unsaved.confirmed_at, feed->confirmed_at) == feed->confirmed_at
                          ? unsaved.silence + elapsed
                          : 0ms;
    if (unsaved.silence >= std::min<milliseconds>(feed->expire_after - feed->silent_for, 10min)) {
      due.push_back(feed->key);
    }
  }
  if (due.empty()) {
    return;
  }
  Transaction transaction = store.write(Store::Durability::lazy);
  for (const FeedKey key : due) {
    UnsavedSilence& unsaved = by_feed[key];
    store.feeds().add_silence(key, unsaved.confirmed_at.value(), std::exchange(unsaved.silence, 0ms));
  }
  transaction.commit();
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
          const auto start = steady_clock::now();
          has_more = follow_stream(*store, *daemon.settings(), Upkeep::console, growth, stop);
          store->rest();
          // It gives way to imports, and leaves some time to the sinks and the console.
          const auto taken = std::chrono::ceil<milliseconds>(steady_clock::now() - start);
          const bool is_importing =
              daemon.with([](const SharedState& shared) { return !shared.outlook.running.empty(); });
          sleep_for(std::min<milliseconds>(is_importing ? 3 * taken : taken / 2, 5s), stop);
        }
      });
}

std::jthread count_silence(DaemonState& daemon) {
  return repeat_in_background(
      "counting the shops' silence", 500ms,
      [&daemon, store = daemon.connect(), counted_until = steady_clock::now(),
       unsaved = std::map<FeedKey, UnsavedSilence>()](const std::stop_token&) mutable {
        // A step that comes late was held up, as the pushes then were.
        const auto now = steady_clock::now();
        const auto elapsed = std::chrono::floor<milliseconds>(now - std::exchange(counted_until, now));
        add_silence(*store, *daemon.settings(), std::min<milliseconds>(elapsed, 5s), unsaved);
      });
}

std::jthread run_sinks(DaemonState& daemon) {
  return repeat_in_background(
      "the change stream", 250ms,
      [&daemon, store = daemon.connect(),
       runners = std::map<std::string, SinkRunner>()](const std::stop_token&) mutable {
        stream_what_is_due(*store);
        const auto settings = daemon.settings();
        const auto& sinks = settings->site.sinks;
        std::erase_if(runners, [&](const auto& entry) {
          return !sinks.contains(entry.first) || sinks.at(entry.first) != entry.second.options();
        });
        for (const auto& [name, options] : sinks) {
          runners.try_emplace(
              name, store->folder().path(), name, options,
              [&daemon](const std::string& shop) { return daemon.settings()->has_settings(shop); });
        }
      });
}

std::jthread watch_database(DaemonState& daemon) {
  return repeat_in_background(
      "watching the database", 250ms,
      [&daemon, store = daemon.connect(), last_position = Position{0},
       has_gone_back = false](const std::stop_token&) mutable {
        std::vector<Reason> troubles;
        try {
          store->check_is_in_place();
          // An older copy that is written over the file shows only in what it holds.
          store->rest();
          const Position position = Stream(*store).last_position(std::nullopt);
          has_gone_back = has_gone_back || position < std::exchange(last_position, position);
          troubles = has_gone_back ? std::vector{DatabaseFault::replaced().reason()}
                                   : read_findings(store->folder().path());
        } catch (const DatabaseFault& fault) {
          troubles = {fault.reason()};
        }
        daemon.with([&](SharedState& shared) { shared.database_troubles = std::move(troubles); });
      });
}

std::jthread verify_daily(DaemonState& daemon) {
  return repeat_in_background(
      "verifying the database", 1s,
      [&daemon, verified_at = std::optional<Time>(),
       skimmed_at = std::optional<steady_clock::time_point>()](const std::stop_token& stop) mutable {
        const auto settings = daemon.settings();
        const SiteSettings& site = settings->site;
        const Time now = system_now();
        const auto quiet_since = site.schedule.quiet_since(now, site.zone());
        // Findings from before this start may be of a file that has been restored since.
        const bool has_old_findings = !skimmed_at && !read_findings(site.state_dir).empty();
        if (has_old_findings || (quiet_since && (verified_at < quiet_since || verified_at > now))) {
          verified_at = now;
          skimmed_at = steady_clock::now();
          if (const Verification result = verify(*settings, stop); result.findings.empty()) {
            log::info("",
                      fmt::format("verified {}: the database is sound", counted(result.records, "record")));
          }
        } else if (!skimmed_at || steady_clock::now() - *skimmed_at >= 20s) {
          skimmed_at = steady_clock::now();
          // A connection of its own has nothing cached, and one that may write keeps what it finds.
          Maintenance(*daemon.connect()).check_if_small();
        }
      });
}

}  // namespace pricefeed::service
