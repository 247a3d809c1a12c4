#pragma once

#include <chrono>
#include <string>

namespace pricefeed::service {

/// Talks to the service manager. Without one, it does nothing.
class Systemd {
 public:
  Systemd();

  static void ready();
  static void reloading();
  static void stopping();

  /// Called by the scheduler at each turn, so that the watchdog notices when that is stuck.
  void alive(const std::string& status);

  static bool logs_to_journal();

 private:
  std::chrono::microseconds watchdog_{0};
  std::chrono::steady_clock::time_point last_ping_;
  std::string status_;
};

}  // namespace pricefeed::service
