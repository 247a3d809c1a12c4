#pragma once

#include <map>
#include <thread>

#include "service/board.hpp"
#include "store/store.hpp"

namespace pricefeed::service {

/// Prunes history and empties the WAL, on a thread of its own.
class Upkeep {
 public:
  explicit Upkeep(Board& board);

 private:
  void step(const std::stop_token& stop);
  void prune_what_is_due(const std::stop_token& stop);

  Board& board_;
  Store store_;
  std::map<std::string, Time> pruned_at_;
  std::jthread thread_;
};

}  // namespace pricefeed::service
