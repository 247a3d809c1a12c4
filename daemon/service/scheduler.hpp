#pragma once

#include <mutex>
#include <vector>

#include "context/daemon_state.hpp"
#include "import/stages/dispatcher.hpp"
#include "service/planner.hpp"

namespace pricefeed::service {

/// Starts the imports that the planner finds due, and passes on what comes of them. It never writes to the
/// database, so no import can hold it up.
class Scheduler {
 public:
  explicit Scheduler(DaemonState& daemon);

  void step();
  void reload();

  /// A line for `systemctl status`.
  std::string status() const;

 private:
  struct Finished {
    std::string shop;
    std::optional<Report> report;
    Instant time;
  };

  void collect_finished();
  void note(const Report& report);

  DaemonState& daemon_;
  Store store_;
  Planner planner_;
  std::map<std::string, Outcome> outcomes_;  ///< Each shop's last.
  std::mutex mutex_;
  std::vector<Finished> finished_;
  Dispatcher dispatcher_;
};

}  // namespace pricefeed::service
