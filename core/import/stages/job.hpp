#pragma once

#include "base/os/semaphore.hpp"
#include "import/stages/import.hpp"
#include "import/stages/supplements.hpp"
#include "settings/shop_settings.hpp"

namespace pricefeed {

/// A hash of the shop's settings and its relations. While it stays the same, so do the offers that a file
/// gives.
Hash fingerprint_of(Store& store, const ShopSettings& shop);

/// A server that goes by dates alone calls a restored older file "not modified". So its validators are left
/// out at least once an hour.
Validators fresh_enough(const Validators& known, Time now, const ShopSettings& shop);

/// One import under way: what was asked, and the locks that it holds until its end.
struct ImportJob {
  Store& store;
  const ShopSettings& shop;
  ImportRequest request;
  const ImportOptions& options;
  Time started_at = options.clock();
  Time now = started_at;  ///< After a download, the time when that ended.

  std::optional<FeedLock> turn{};
  std::optional<Semaphore::Pass> place_in_memory{};
  std::optional<Transaction> snapshot{};
  bool is_locked = false;
  std::optional<FetchedSupplements> supplements{};  ///< Nothing for an import that goes by the stored ones.

  FeedState feed() const { return store.feeds().state_of(shop.id); }

  /// Waits until no other import of the feed is downloading or at work.
  void wait_for_turn();

  /// From here on nothing else changes the feed. A dry run locks nothing, and reads from one snapshot
  /// instead.
  void lock();

  void unlock();

  /// Throws Interrupted when the shop is paused.
  void stop_if_paused() const;

  /// Whether the import is an `approve` that covers the reason.
  bool approves(const Reason& reason) const {
    return request.approval && request.approval->action == Action::approve &&
           is_covered_by(reason, request.approval->waived);
  }

  /// The guards that the operator has waived beforehand.
  std::vector<Reason> waivers() const;

  /// Where a download is written.
  std::filesystem::path spool_folder() const;

  /// The number that moves when another feed's commit could change this one's matches.
  std::int64_t generation() const;

  /// The same for a held file's verdict. One that rests on the other shops' prices moves with any commit.
  std::int64_t generation_of(const Report& held) const;
};

}  // namespace pricefeed
