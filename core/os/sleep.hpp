#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "os/interrupted.hpp"

namespace pricefeed {

/// Throws Interrupted as soon as a stop is requested.
inline void sleep_for(std::chrono::milliseconds span, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  if (std::condition_variable_any().wait_for(lock, stop, span, [&] { return stop.stop_requested(); })) {
    throw Interrupted();
  }
}

}  // namespace pricefeed
