#include "operate/actions/ordered_imports.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "model/request_error.hpp"
#include "operate/actions/shop_editing.hpp"
#include "operate/actions/shop_overrides.hpp"
#include "store/records/pruning.hpp"

namespace pricefeed {

namespace {

void check_restorable(Store& store, const std::string& shop, RunId run) {
  const FeedKey feed = store.feeds().state_of(shop).key;
  const auto report = store.runs().find(feed, run);
  if (Pruning(store).oldest_whole_run(feed) > run) {
    throw RequestError(
        "The versions of run {} are no longer all kept. The oldest that {} can go back to is run {}.", run,
        shop, Pruning(store).oldest_whole_run(feed));
  }
  if (!report) {
    throw RequestError("{} has no run {}, or its report is no longer kept. `status {}` lists its runs.", shop,
                       run, shop);
  }
  if (!is_accepted(report->outcome)) {
    throw RequestError("Run {} of {} was {}, so it has no offers to put back.", run, shop,
                       name_of(report->outcome));
  }
}

std::optional<Report> held_run(Store& store, const std::string& shop, RunId run) {
  const auto report = store.runs().find(store.feeds().state_of(shop).key, run);
  return report && !to_approve(*report).empty() ? report : std::nullopt;
}

bool makes_same_changes(const Report& one, const Report& other) {
  return one.changes == other.changes && one.counts.offers == other.counts.offers;
}

/// The run by which the shop's last override has published that held run's changes.
std::optional<Report> earlier_approval(Store& store, const std::string& shop, RunId seen) {
  const FeedKey feed = store.feeds().state_of(shop).key;
  const auto held = held_run(store, shop, seen);
  const auto last = store.overrides().recent(feed, std::nullopt, 1);
  const auto approval = !last.empty() && last[0].action == Action::approve && last[0].run > seen
                            ? store.runs().find(feed, *last[0].run)
                            : std::nullopt;
  return held && approval && makes_same_changes(*held, *approval) ? approval : std::nullopt;
}

void check_successor(Store& store, const Report& held, RunId seen, Successor successor) {
  const auto earlier = held_run(store, held.shop, seen);
  if (successor == Successor::if_the_same && (!earlier || !makes_same_changes(*earlier, held))) {
    throw RequestError(
        "Nothing was approved: run {} has replaced run {}, and makes other changes. Look at that one first.",
        *held.run, seen);
  }
  if (!earlier) {
    throw RequestError("Run {} is no held import of {}. Run {} is the one that waits.", seen, held.shop,
                       *held.run);
  }
  for (const Reason& reason : to_approve(held)) {
    if (!is_covered_by(reason, to_approve(*earlier))) {
      const bool is_new = std::ranges::count(earlier->reasons, reason.code, &Reason::code) == 0;
      throw RequestError(
          "Run {} of {} has replaced run {}, and is {} ({}): {} To publish it, approve run {}.", *held.run,
          held.shop, seen, is_new ? "held for another reason" : "worse", name_of(reason.code),
          reason.message(), *held.run);
    }
  }
}

}  // namespace

ShopSettings settings_or_defaults(const Settings& settings, const std::string& shop) {
  if (const ShopPointer own = settings.find(shop)) {
    return *own;
  }
  ShopSettings blank = settings.site.defaults;
  blank.id = shop;
  blank.mapping.is_catalog = shop == catalog_id;
  return blank;
}

Report import_on_request(Store& store, const ShopSettings& shop, const ImportOptions& options) {
  Transaction transaction = store.write(Store::Durability::lazy);
  const FeedState feed = store.feeds().create(shop.id);
  if (shop.is_pushed || feed.paused) {
    throw RequestError("{} {}, so it is not imported.", shop.id,
                       feed.paused ? "is paused" : "pushes its records");
  }
  store.overrides().add(feed.key, {Action::import, options.by, options.clock()});
  transaction.commit();
  return import_feed(store, shop, options);
}

Report remove_shop(Store& store, const Settings& settings, const std::string& shop,
                   const ImportOptions& options) {
  if (settings.has_settings(shop)) {
    set_paused(store, shop, true, options.by, options.clock());
  } else if (!settings.edits_of(shop).empty()) {  // They would apply to whoever gets its id next.
    ShopEditor editor(store, settings, shop);
    editor.save(editor.changes_back_to(0), options.by, options.clock());
  }
  return run_import(store, settings_or_defaults(settings, shop), {from::Nothing{}, Approval{Action::remove}},
                    options);
}

Report roll_back(Store& store, const Settings& settings, const std::string& shop, RunId run,
                 const ImportOptions& options) {
  FeedLock lock(store.folder(), shop, options.stop);
  check_restorable(store, shop, run);
  const Approval approval{Action::rollback, fmt::format("to run {}", run)};
  return run_import(store, settings_or_defaults(settings, shop),
                    {from::PastRun{run}, approval, std::move(lock)}, options);
}

Report approve(Store& store, const ShopSettings& shop, std::optional<RunId> seen,
               const ImportOptions& options, Successor successor) {
  FeedLock lock(store.folder(), shop.id, options.stop);
  const auto verdict = store.feeds().verdict(store.feeds().state_of(shop.id).key);
  if (!verdict || to_approve(verdict->report).empty()) {
    const auto earlier =
        seen && successor == Successor::if_the_same ? earlier_approval(store, shop.id, *seen) : std::nullopt;
    return earlier ? *earlier : throw RequestError("{} has no held import to approve.", shop.id);
  }
  if (seen && seen != verdict->report.run) {
    check_successor(store, verdict->report, *seen, successor);
  }
  const std::vector<Reason>& asked = to_approve(verdict->report);
  return run_import(
      store, shop, {from::Kept{*verdict}, Approval{Action::approve, codes_of(asked), asked}, std::move(lock)},
      options);
}

}  // namespace pricefeed
