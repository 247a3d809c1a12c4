#include "service/systemd.hpp"

#include <cstdlib>

#include <systemd/sd-daemon.h>
#include <unistd.h>

namespace pricefeed::service {

Systemd::Systemd() {
  if (std::uint64_t microseconds = 0; sd_watchdog_enabled(0, &microseconds) > 0) {
    watchdog_ = std::chrono::microseconds(microseconds);
  }
}

void Systemd::ready() {
  sd_notify(0, "READY=1");
}

void Systemd::reloading() {
  sd_notify(0, "RELOADING=1");
}

void Systemd::stopping() {
  sd_notify(0, "STOPPING=1");
}

void Systemd::alive(const std::string& status) {
  if (status != status_) {
    status_ = status;
    sd_notify(0, ("STATUS=" + status).c_str());
  }
  if (const auto now = std::chrono::steady_clock::now();
      watchdog_.count() > 0 && now - last_ping_ >= watchdog_ / 4) {
    last_ping_ = now;
    sd_notify(0, "WATCHDOG=1");
  }
}

bool Systemd::logs_to_journal() {
  return std::getenv("JOURNAL_STREAM") != nullptr && ::isatty(STDERR_FILENO) == 0;
}

}  // namespace pricefeed::service
