#pragma once

#include <thread>

#include "alert/alert_tracker.hpp"
#include "alert/outbox_sender.hpp"
#include "context/daemon_state.hpp"

namespace pricefeed::service {

/// Keeps the alerts in step with the shops, on a thread of its own.
class Alerter {
 public:
  /// `program` is how mails call pricefeed.
  Alerter(DaemonState& daemon, std::string program);

 private:
  void step();
  static ShopHealth installation_health(const SharedState& shared);

  DaemonState& daemon_;
  std::string program_;
  Store store_;
  OutboxSender mail_;
  OutboxSender hook_;
  AlertTracker tracker_;
  std::shared_ptr<const Settings> reviewed_settings_;
  std::chrono::steady_clock::time_point next_full_review_;
  std::jthread thread_;
};

}  // namespace pricefeed::service
