#pragma once

#include <map>
#include <string>
#include <thread>

#include "context/daemon_state.hpp"
#include "publish/sinks/sink_runner.hpp"

namespace pricefeed::service {

/// Puts on the change stream what the clock changes, and keeps a follower running for each sink in the
/// settings.
class Streamer {
 public:
  explicit Streamer(DaemonState& daemon);

 private:
  void step();

  DaemonState& daemon_;
  Store store_;
  std::map<std::string, SinkRunner> runners_;
  std::jthread thread_;
};

}  // namespace pricefeed::service
