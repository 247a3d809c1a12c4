#include "service/silence_counter.hpp"

#include "os/worker.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

SilenceCounter::SilenceCounter(DaemonState& daemon)
    : daemon_(daemon),
      store_(daemon.settings()->site.state_dir, Store::Access::write),
      thread_(repeat_in_background("counting the shops' silence", 500ms,
                                   [this](const std::stop_token&) { step(); })) {}

void SilenceCounter::step() {
  // A step that comes late was held up, as the pushes then were.
  const auto now = std::chrono::steady_clock::now();
  const milliseconds elapsed =
      std::min<milliseconds>(std::chrono::floor<milliseconds>(now - std::exchange(counted_until_, now)), 5s);
  std::vector<FeedKey> due;
  const auto settings = daemon_.settings();
  for (const auto& [id, shop] : settings->shops) {
    const auto feed = shop->is_pushed ? store_.feeds().find(id) : std::nullopt;
    if (!feed || !feed->confirmed_at || feed->paused || feed->silent_for >= feed->expire_after) {
      continue;
    }
    Unsaved& unsaved = unsaved_[feed->key];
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
  Transaction transaction = store_.write(Store::Durability::lazy);
  for (const FeedKey key : due) {
    Unsaved& unsaved = unsaved_[key];
    store_.feeds().add_silence(key, unsaved.confirmed_at.value(), std::exchange(unsaved.silence, 0ms));
  }
  transaction.commit();
}

}  // namespace pricefeed::service
