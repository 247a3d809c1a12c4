#pragma once

#include <map>
#include <string>
#include <thread>

#include "publish/follower.hpp"
#include "service/board.hpp"

namespace pricefeed::service {

/// Puts on the change stream what the clock changes, and keeps a follower running for each sink in the
/// settings.
class Streamer {
 public:
  explicit Streamer(Board& board);

 private:
  void step();

  Board& board_;
  Store store_;
  std::map<std::string, Follower> followers_;
  std::jthread thread_;
};

}  // namespace pricefeed::service
