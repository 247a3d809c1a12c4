
#include "os/worker.hpp"
#include "service/daemon.hpp"
#include "store/store.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

namespace {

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

std::jthread count_silence(DaemonState& daemon) {
  return repeat_in_background(
      "counting the shops' silence", 500ms,
      [&daemon, store = daemon.connect(), counted_until = std::chrono::steady_clock::now(),
       unsaved = std::map<FeedKey, UnsavedSilence>()](const std::stop_token&) mutable {
        // A step that comes late was held up, as the pushes then were.
        const auto now = std::chrono::steady_clock::now();
        const auto elapsed = std::chrono::floor<milliseconds>(now - std::exchange(counted_until, now));
        add_silence(*store, *daemon.settings(), std::min<milliseconds>(elapsed, 5s), unsaved);
      });
}

}  // namespace pricefeed::service
