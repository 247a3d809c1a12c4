#pragma once

#include <exception>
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

}  // namespace pricefeed
