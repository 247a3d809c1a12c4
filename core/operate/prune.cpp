#include "operate/prune.hpp"

#include "store/backdated.hpp"
#include "store/pruning.hpp"
#include "store/state_folder.hpp"
#include "store/version_stager.hpp"

namespace pricefeed {

bool prune(Store& store, const FeedState& feed, Seconds keep, Time now, const std::stop_token& stop) {
  const auto folder = FeedLock::unless_busy(store.folder(), feed.name);
  if (!folder) {
    return false;
  }
  VersionStager::discard_staged(store, feed.key);
  for (bool more = true; more && !stop.stop_requested();) {
    Transaction transaction = store.write(Store::Durability::lazy);
    more = Pruning(store).prune_some(feed.key, now - keep);
    if (!more) {
      Pruning(store).prune_batches(feed.key);
      Backdated(store).prune(feed.key, now - keep);
      // Runs that changed nothing come by the hundred each day.
      const auto at_most = [&](int days) { return now - std::min<Seconds>(keep, std::chrono::days(days)); };
      Pruning(store).prune_runs(feed.key, now - keep, at_most(14), at_most(1));
    }
    transaction.commit();
  }
  return true;
}

}  // namespace pricefeed
