#include "operate/actions/housekeeping.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "model/request_error.hpp"
#include "store/delivery/incidents.hpp"
#include "store/maintenance.hpp"
#include "store/records/backdated.hpp"
#include "store/records/pruning.hpp"
#include "store/records/version_stager.hpp"
#include "store/state_folder.hpp"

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
      Incidents(store).prune(feed.key, now - std::chrono::days(366));
      // Runs that changed nothing come by the hundred each day.
      const auto at_most = [&](int days) { return now - std::min<Seconds>(keep, std::chrono::days(days)); };
      Pruning(store).prune_runs(feed.key, now - keep, at_most(14), at_most(1));
    }
    transaction.commit();
  }
  return true;
}

namespace fs = std::filesystem;

void back_up(const fs::path& state_dir, const fs::path& target) {
  const StateFolder folder(state_dir);
  if (!fs::exists(folder.database())) {
    throw RequestError("There is no database in {} yet.", state_dir.string());
  }
  write_copy(folder, target, std::bind_front(Maintenance::copy, folder));
}

void write_copy(const StateFolder& folder, const fs::path& target,
                const std::function<void(const fs::path&)>& fill) {
  const fs::path live = folder.database();
  const fs::path place = fs::weakly_canonical(fs::absolute(target));
  const bool is_live = place.parent_path() == fs::canonical(folder.path()) &&
                       place.filename().native().starts_with(live.filename().native());
  if (is_live || (fs::exists(place) && !fs::is_regular_file(place))) {
    throw RequestError("{} is no place for a copy. Name a file, such as copy.db.", target.string());
  }
  const fs::path partial = fmt::format("{}.{}.partial", place.string(), ::getpid());
  try {
    const File file = File::create(partial, 0600);  // It has the addresses that were typed in the console.
    fill(partial);
    file.sync();
    fs::rename(partial, place);
    File::open(place.parent_path()).sync();
  } catch (const std::runtime_error& error) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw std::runtime_error(fmt::format("The copy to {} failed: {}", target.string(), error.what()));
  }
}

}  // namespace pricefeed
