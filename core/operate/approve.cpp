#include "operate/approve.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "operate/request_error.hpp"

namespace pricefeed {
namespace {

void check_no_worse(Store& store, const Report& held, RunId seen) {
  const auto earlier = store.runs().find(store.feeds().find(held.shop).value().key, seen);
  if (!earlier || earlier->outcome != Outcome::held) {
    throw RequestError(fmt::format("Run {} is no held import of {}. Run {} is the one that waits.", seen,
                                   held.shop, *held.run));
  }
  for (const Reason& reason : held.reasons) {
    if (!is_covered_by(reason, earlier->reasons)) {
      const bool is_new = std::ranges::count(earlier->reasons, reason.code, &Reason::code) == 0;
      throw RequestError(
          fmt::format("Run {} of {} has replaced run {}, and is {} ({}): {} To publish it, approve run {}.",
                      *held.run, held.shop, seen, is_new ? "held for another reason" : "worse",
                      name_of(reason.code), reason.message, *held.run));
    }
  }
}

}  // namespace

std::optional<Report> held_report(Store& store, const std::string& shop) {
  const auto feed = store.feeds().find(shop);
  const auto verdict = feed ? store.feeds().verdict(feed->key) : std::nullopt;
  return verdict && verdict->report.outcome == Outcome::held ? std::optional(verdict->report) : std::nullopt;
}

Report approve(Store& store, const ShopSettings& shop, std::optional<RunId> seen,
               const ImportOptions& options, Successor successor) {
  const auto report = import_held(store, shop, options, [&](const Report& held) {
    if (seen && seen != held.run) {
      if (successor == Successor::none) {
        throw RequestError(fmt::format(
            "Nothing was approved: run {} has replaced run {}. Look at that one first.", *held.run, *seen));
      }
      check_no_worse(store, held, *seen);
    }
  });
  if (!report) {
    throw RequestError(fmt::format("{} has no held import to approve.", shop.id));
  }
  return *report;
}

}  // namespace pricefeed
