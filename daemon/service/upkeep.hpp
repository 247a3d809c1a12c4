#pragma once

#include <map>
#include <thread>

#include "context/daemon_state.hpp"
#include "store/store.hpp"

namespace pricefeed::service {

/// Prunes history and empties the WAL on one thread, and keeps the matches by title up with the catalogue on
/// another.
class Upkeep {
 public:
  explicit Upkeep(DaemonState& daemon);

 private:
  void step(const std::stop_token& stop);
  void prune_what_is_due(const std::stop_token& stop);

  DaemonState& daemon_;
  Store store_;
  std::map<std::string, Time> pruned_at_;
  Store matching_store_;
  std::jthread thread_;
  std::jthread matching_thread_;
};

}  // namespace pricefeed::service
