#include "operate/ordered_imports.hpp"

#include <fmt/core.h>

#include "import/import.hpp"
#include "model/request_error.hpp"
#include "operate/pause.hpp"
#include "store/pruning.hpp"

namespace pricefeed {
namespace {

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
  const FeedKey feed = store.feeds().state_of(shop).key;
  const auto report = store.runs().find(feed, run);
  if (Pruning(store).oldest_whole_run(feed) > run) {
    throw RequestError(fmt::format(
        "The versions of run {} are no longer all kept. The oldest that {} can go back to is run {}.", run,
        shop, Pruning(store).oldest_whole_run(feed)));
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

Report import_on_request(Store& store, const ShopSettings& shop, const ImportOptions& options) {
  Transaction transaction = store.write(Store::Durability::lazy);
  const FeedState feed = store.feeds().create(shop.id);
  if (shop.is_pushed || feed.paused) {
    throw RequestError(fmt::format("{} {}, so it is not imported.", shop.id,
                                   feed.paused ? "is paused" : "pushes its records"));
  }
  store.overrides().add(feed.key, {Action::import, options.by, options.clock()});
  transaction.commit();
  return import_feed(store, shop, options);
}

Report remove_shop(Store& store, const Settings& settings, const std::string& shop,
                   const ImportOptions& options) {
  if (settings.has_file(shop)) {
    set_paused(store, shop, true, options.by, options.clock());
  }
  return run_import(store, settings_or_defaults(settings, shop),
                    {source::Nothing{}, Approval{Action::remove}}, options);
}

Report roll_back(Store& store, const Settings& settings, const std::string& shop, RunId run,
                 const ImportOptions& options) {
  FeedLock lock(store.folder(), shop, options.stop);
  check_restorable(store, shop, run);
  const Approval approval{Action::rollback, fmt::format("to run {}", run)};
  return run_import(store, settings_or_defaults(settings, shop),
                    {source::PastRun{run}, approval, std::move(lock)}, options);
}

}  // namespace pricefeed
