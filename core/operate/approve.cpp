#include "operate/approve.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "operate/request_error.hpp"

namespace pricefeed {
namespace {

std::optional<Report> held_run(Store& store, const std::string& shop, RunId run) {
  const auto report = store.runs().find(store.feeds().find(shop).value().key, run);
  return report && !to_approve(*report).empty() ? report : std::nullopt;
}

bool makes_same_changes(const Report& one, const Report& other) {
  return one.changes == other.changes && one.counts.offers == other.counts.offers;
}

/// The run by which the shop's last override has published that held run's changes.
std::optional<Report> earlier_approval(Store& store, const std::string& shop, RunId seen) {
  const FeedKey feed = store.feeds().find(shop).value().key;
  const auto held = held_run(store, shop, seen);
  const auto last = store.overrides().recent(feed, std::nullopt, 1);
  const auto approval = !last.empty() && last[0].action == "approve" && last[0].run > seen
                            ? store.runs().find(feed, *last[0].run)
                            : std::nullopt;
  return held && approval && makes_same_changes(*held, *approval) ? approval : std::nullopt;
}

void check_successor(Store& store, const Report& held, RunId seen, Successor successor) {
  const auto earlier = held_run(store, held.shop, seen);
  if (successor == Successor::if_the_same && (!earlier || !makes_same_changes(*earlier, held))) {
    throw RequestError(fmt::format(
        "Nothing was approved: run {} has replaced run {}, and makes other changes. Look at that one first.",
        *held.run, seen));
  }
  if (!earlier) {
    throw RequestError(fmt::format("Run {} is no held import of {}. Run {} is the one that waits.", seen,
                                   held.shop, *held.run));
  }
  for (const Reason& reason : to_approve(held)) {
    if (!is_covered_by(reason, to_approve(*earlier))) {
      const bool is_new = std::ranges::count(earlier->reasons, reason.code, &Reason::code) == 0;
      throw RequestError(
          fmt::format("Run {} of {} has replaced run {}, and is {} ({}): {} To publish it, approve run {}.",
                      *held.run, held.shop, seen, is_new ? "held for another reason" : "worse",
                      name_of(reason.code), reason.message(), *held.run));
    }
  }
}

}  // namespace

std::optional<Report> held_report(Store& store, const std::string& shop) {
  const auto report = approvable_report(store, shop);
  return report && report->outcome == Outcome::held ? report : std::nullopt;
}

std::optional<Report> approvable_report(Store& store, const std::string& shop) {
  const auto feed = store.feeds().find(shop);
  const auto verdict = feed ? store.feeds().verdict(feed->key) : std::nullopt;
  return verdict && !to_approve(verdict->report).empty() ? std::optional(verdict->report) : std::nullopt;
}

Report approve(Store& store, const ShopSettings& shop, std::optional<RunId> seen,
               const ImportOptions& options, Successor successor) {
  auto report = import_held(store, shop, options, [&](const Report& held) {
    if (seen && seen != held.run) {
      check_successor(store, held, *seen, successor);
    }
  });
  if (!report && seen && successor == Successor::if_the_same) {
    report = earlier_approval(store, shop.id, *seen);
  }
  if (!report) {
    throw RequestError(fmt::format("{} has no held import to approve.", shop.id));
  }
  return *report;
}

}  // namespace pricefeed
