#pragma once

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <stop_token>
#include <string>

#include "base/os/interrupted.hpp"

namespace pricefeed {

/// Lets the pushes to a feed go one at a time in the order of their arrival, so that an older price never
/// overtakes a newer one.
class PushQueue {
 public:
  class Turn {
   public:
    Turn(PushQueue& turns, const std::string& feed, const std::stop_token& stop) : turns_(turns) {
      std::unique_lock lock(turns.mutex_);
      place_ = turns.queue_.insert(turns.queue_.end(), feed);
      if (!turns.moved_.wait(lock, stop, [&] { return std::ranges::find(turns.queue_, feed) == place_; })) {
        turns.queue_.erase(place_);
        throw Interrupted();
      }
    }

    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    ~Turn() {
      const std::lock_guard lock(turns_.mutex_);
      turns_.queue_.erase(place_);
      turns_.moved_.notify_all();
    }

   private:
    PushQueue& turns_;
    std::list<std::string>::iterator place_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable_any moved_;
  std::list<std::string> queue_;
};

}  // namespace pricefeed
