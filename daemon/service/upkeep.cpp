#include "service/upkeep.hpp"

#include <fmt/core.h>

#include "import/rematching.hpp"
#include "operate/prune.hpp"
#include "operate/switches.hpp"
#include "os/worker.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;

Upkeep::Upkeep(Board& board)
    : board_(board),
      store_(board.settings()->site.state_dir, Store::Access::write),
      matching_store_(store_.folder(), Store::Access::write),
      thread_(repeat_in_background("the upkeep of the database", 3s,
                                   [this](const std::stop_token& stop) { step(stop); })),
      matching_thread_(repeat_in_background("matching by title", 500ms, [this](const std::stop_token& stop) {
        refresh_matching(matching_store_, *board_.settings(), system_now, stop);
        matching_store_.rest();
      })) {}

void Upkeep::step(const std::stop_token& stop) {
  try {
    prune_what_is_due(stop);
    const std::int64_t held_back = store_.checkpoint();
    board_.with([&](Notes& notes) { notes.wal_held_back = held_back; });
    store_.rest();
  } catch (const DatabaseFault&) {
    throw;  // The DatabaseWatch tells of it.
  } catch (const std::runtime_error& error) {
    board_.with([&](Notes& notes) {
      notes.write_failures[""] = fmt::format("The database cannot be written: {}. {}", error.what(),
                                             info_of(Code::disk_failing).fix);
    });
    throw;
  }
  board_.with([](Notes& notes) { notes.write_failures.erase(""); });
}

void Upkeep::prune_what_is_due(const std::stop_token& stop) {
  const auto settings = board_.settings();
  for (const FeedState& feed : store_.feeds().all(true)) {
    const ShopPointer shop = settings->find(feed.name);
    // The file that cannot be read may ask for a longer history than the default.
    if (!shop && settings->invalid.contains(feed.name)) {
      continue;
    }
    if (shop && shop->expire_after != feed.expire_after) {  // For a shop that is paused, no import brings it.
      set_expire_after(store_, feed.name, shop->expire_after);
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
