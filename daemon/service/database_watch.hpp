#pragma once

#include <chrono>
#include <optional>
#include <thread>

#include "context/daemon_state.hpp"
#include "store/store.hpp"

namespace pricefeed::service {

/// Notices when the database is damaged, deleted or replaced, and verifies it once a day.
class DatabaseWatch {
 public:
  explicit DatabaseWatch(DaemonState& daemon);

 private:
  std::vector<Reason> look();
  void verify_if_due(const std::stop_token& stop);

  DaemonState& daemon_;
  Store store_;
  Position last_position_ = 0;
  bool has_gone_back_ = false;
  std::optional<Time> verified_at_;
  std::optional<std::chrono::steady_clock::time_point> skimmed_at_;
  std::jthread looking_thread_;
  std::jthread verifying_thread_;
};

}  // namespace pricefeed::service
