#pragma once

#include <functional>
#include <optional>

#include "fetch/download.hpp"
#include "import/options.hpp"
#include "settings/shop_settings.hpp"
#include "store/feed_folder.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Of the shop's settings and its relations: while it stays the same, so do the offers that a file gives.
Hash fingerprint_of(Store& store, const ShopSettings& shop);

/// What one import remembers for the next: its run, its verdict and its file. In a dry run it only reads.
class Logbook {
 public:
  Logbook(Store& store, const ShopSettings& shop, const ImportOptions& options);

  /// Imports of a feed follow each other from the download on, so that an older file never replaces a newer.
  void wait_for_turn();

  /// Before anything is changed. It is not held during a download, for which no operator should have to wait.
  void lock();

  FeedState state();

  /// Of the settings and the relations, as they were before anything was read.
  Hash fingerprint();
  std::filesystem::path landing_folder() const;

  /// Throws Interrupted when the shop is paused.
  void stop_if_paused();

  /// The last verdict, if the same file would get it again.
  std::optional<Verdict> standing_verdict(Time now);

  /// For the same file as last time.
  Report repeat(Verdict verdict, const Validators& validators, Time now);

  void keep(const FeedFile& feed, Outcome outcome);
  FeedFile reopen_kept(const Verdict& verdict);

  /// These two are called in the transaction that also publishes. `record` gives the report its number.
  void record(Report& report, const std::function<void(FeedState&)>& update);
  void record_verdict(const Report& report, const Download& fetched, Time valid_until);

  Report record_rejection(Report report, const Download& fetched);

  /// For an import that got no whole file. It does not throw: the store may be what failed.
  Report record_failure(Report report) noexcept;

  /// Removes staged versions and files that nothing refers to any more.
  void tidy_up() noexcept;

 private:
  std::filesystem::path kept_path(const Verdict& verdict) const;

  Store& store_;
  const ShopSettings& shop_;
  const ImportOptions& options_;
  Time started_at_;
  std::optional<Hash> fingerprint_;
  std::optional<FeedFolder> turn_;
  std::optional<FeedFolder> folder_;
};

}  // namespace pricefeed
