#pragma once

#include <chrono>
#include <map>
#include <thread>

#include "context/daemon_state.hpp"
#include "store/store.hpp"

namespace pricefeed::service {

/// Counts how long each pushing shop could have pushed, and has not. It goes by the steady clock and only
/// while the daemon runs, so neither our downtime nor a jump of the wall clock counts against a shop.
class SilenceCounter {
 public:
  explicit SilenceCounter(DaemonState& daemon);

 private:
  struct Unsaved {
    std::optional<Time> confirmed_at;  ///< The push that the silence follows.
    std::chrono::milliseconds silence{0};
  };

  void step();

  DaemonState& daemon_;
  Store store_;
  std::chrono::steady_clock::time_point counted_until_ = std::chrono::steady_clock::now();
  std::map<FeedKey, Unsaved> unsaved_;
  std::jthread thread_;
};

}  // namespace pricefeed::service
