#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "model/report.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Where the rounds stand.
struct RoundState {
  bool is_open = false;
  std::vector<std::string> running{};  ///< The shops that are imported, or wait for a thread.
  std::optional<Time> next{};
};

/// What the daemon's threads leave for each other.
struct SharedState {
  std::shared_ptr<const Settings> settings;
  std::chrono::steady_clock::time_point heartbeat = std::chrono::steady_clock::now();
  RoundState outlook{};
  std::map<Outcome, std::int64_t> imports{};
  std::size_t open_alerts = 0;
  std::size_t unsent_alerts = 0;

  /// Shops that have been imported since the alerts last looked.
  std::set<std::string> imported{};

  /// Why a shop, or the upkeep under an empty name, could not write. This is kept in memory because a failing
  /// disk does not record it.
  std::map<std::string, std::string> write_failures{};

  std::vector<Reason> database_troubles{};  ///< That the file is damaged, or is no longer the one in use.
  std::int64_t wal_held_back = 0;           ///< The bytes that readers kept the last checkpoint from moving.
};

class DaemonState {
 public:
  explicit DaemonState(std::shared_ptr<const Settings> settings) : shared_{std::move(settings)} {}

  /// Calls `use(shared)` under the lock, and returns what it returns.
  template <class Use>
  auto with(const Use& use) {
    const std::lock_guard lock(mutex_);
    return use(shared_);
  }

  SharedState snapshot() { return with(std::identity()); }

  std::shared_ptr<const Settings> settings() {
    return with([](const SharedState& shared) { return shared.settings; });
  }

  /// Opens a connection to the database, for a thread to keep.
  std::unique_ptr<Store> connect() {
    return std::make_unique<Store>(settings()->site.state_dir, Store::Access::write);
  }

 private:
  std::mutex mutex_;
  SharedState shared_;
};

}  // namespace pricefeed
