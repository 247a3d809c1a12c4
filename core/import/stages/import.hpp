#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <stop_token>
#include <thread>
#include <variant>

#include "fetch/download.hpp"
#include "import/stages/delta.hpp"
#include "model/override.hpp"
#include "settings/shop_settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

class Semaphore;
struct CatalogChanges;
struct Placements;

/// Imports under way count here how far they are, and another thread shows it.
struct Progress {
  std::atomic<std::int64_t> bytes = 0;
  std::atomic<std::int64_t> records = 0;
};

struct ImportOptions {
  bool full = false;     ///< Takes no shortcut.
  bool dry_run = false;  ///< Writes nothing.

  bool scheduled = false;  ///< The daemon has started it.

  /// In a dry run, the catalogue leaves here what it would have stored, for the shops to be matched against.
  CatalogChanges* previewed_catalog = nullptr;

  /// Who approves, removes or rolls back.
  Signature by{};

  /// Is called with each offer that is read and taken.
  std::function<void(const Offer&)> observe{};

  /// Is called with each change. `before` is null for an added offer, and `after` for a removed one.
  std::function<void(const Offer* before, const Offer* after)> observe_change{};
  /// Is then called with where those offers would stand.
  std::function<void(const Placements&)> observe_placed{};

  unsigned threads =
      std::clamp(std::thread::hardware_concurrency(), 1U, 8U);  ///< They parse and map a large feed.
  Clock clock = system_now;
  std::stop_token stop{};
  Progress* progress = nullptr;

  /// Limits how many feeds are in memory at once, while any number download.
  Semaphore* processing = nullptr;
};

/// What an import starts from. prepare.cpp has a function for each.
namespace from {

/// The source that the shop's `url` names, whatever its kind.
struct Source {};

/// A file that the caller has fetched.
struct Fetched {
  Download download;
  bool fetches_supplements = false;
};

/// The last accepted file, for a supplement that has changed. The run is not the shop's last, since it does
/// not look at the main feed.
struct LastAccepted {};

/// The kept file that this verdict is about.
struct Kept {
  Verdict verdict;
};

/// An empty file, which takes all the shop's offers offline.
struct Nothing {};

/// Records that a sender has pushed. This is the only delta.
struct Push {
  Delta* delta;
};

/// The offers as they were after an earlier run, whose versions are all kept.
struct PastRun {
  RunId run;
};

}  // namespace from

/// An operator's word that an import is to pass.
struct Approval {
  Action action = Action::approve;
  std::string detail{};
  std::vector<Reason> waived = every_reason();
};

struct ImportRequest {
  std::variant<from::Source, from::Fetched, from::LastAccepted, from::Kept, from::Nothing, from::Push,
               from::PastRun>
      start{};
  std::optional<Approval> approval{};

  /// The lock on the feed's changes, if the caller has taken it to look at the feed first.
  std::optional<FeedLock> lock{};

  /// If it is set, the import is committed only when this accepts its report.
  std::function<bool(const Report&)> may_commit{};

  bool is_aside() const { return std::holds_alternative<from::LastAccepted>(start); }
  Extent extent() const { return std::holds_alternative<from::Push>(start) ? Extent::delta : Extent::whole; }
  std::optional<RunId> rolls_back_to() const {
    const auto* past = std::get_if<from::PastRun>(&start);
    return past != nullptr ? std::optional(past->run) : std::nullopt;
  }
};

/// Takes a request through all stages. Whatever goes wrong is in the report, and then the last accepted
/// offers are still online. It throws only Interrupted, except for a push: its sender hears of trouble at
/// once, so that is thrown and makes no run.
Report run_import(Store& store, const ShopSettings& shop, ImportRequest request,
                  const ImportOptions& options);

/// The usual request: the shop's own source. When that is not accepted, a supplement that has changed is
/// still applied to the last accepted file.
Report import_feed(Store& store, const ShopSettings& shop, const ImportOptions& options);

/// The report of an import that an exception ended.
Report report_of_failure(const std::string& shop, Time time, const std::exception& error);

}  // namespace pricefeed
