#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <stop_token>

namespace pricefeed {

/// Ends work early because the program is stopping, or the shop has been paused.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) {
    throw Interrupted();
  }
}

/// Throws Interrupted as soon as a stop is requested.
inline void sleep_for(std::chrono::milliseconds span, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  if (std::condition_variable_any().wait_for(lock, stop, span, [&] { return stop.stop_requested(); })) {
    throw Interrupted();
  }
}

}  // namespace pricefeed
