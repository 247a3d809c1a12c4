#include "operate/prune.hpp"

#include "import/stager.hpp"
#include "store/feed_folder.hpp"

namespace pricefeed {

bool prune(Store& store, const FeedState& feed, Seconds keep, Time now, const std::stop_token& stop) {
  const auto folder = FeedFolder::unless_busy(store.folder(), feed.name);
  if (!folder) {
    return false;
  }
  sweep(store, feed.key);
  for (bool more = true; more && !stop.stop_requested();) {
    Transaction transaction = store.write(Store::Durability::lazy);
    more = store.history().prune_some(feed.key, now - keep);
    if (!more) {
      store.history().prune_batches(feed.key);
      store.backdated().prune(feed.key, now - keep);
      // Runs that changed nothing come by the hundred each day.
      const auto at_most = [&](int days) { return now - std::min<Seconds>(keep, std::chrono::days(days)); };
      store.history().prune_runs(feed.key, now - keep, at_most(14), at_most(1));
    }
    transaction.commit();
  }
  return true;
}

}  // namespace pricefeed
