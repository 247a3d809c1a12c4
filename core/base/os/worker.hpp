#pragma once

#include <chrono>
#include <exception>
#include <string>
#include <thread>

#include "base/os/interrupted.hpp"
#include "base/os/log.hpp"

namespace pricefeed {

/// A thread that calls `step(stop)` again and again, `pause` apart. A step that throws is logged, once for as
/// long as it fails in the same way, and tried again.
template <class Step>
std::jthread repeat_in_background(std::string job, std::chrono::milliseconds pause, Step step) {
  return std::jthread(
      [job = std::move(job), pause, step = std::move(step)](const std::stop_token& stop) mutable {
        for (std::string last_failure; !stop.stop_requested();) {
          try {
            sleep_for(pause, stop);
            step(stop);
            last_failure.clear();
          } catch (const Interrupted&) {
            return;
          } catch (const std::exception& error) {
            if (last_failure != error.what()) {
              last_failure = error.what();
              log::error("", job + " failed: " + last_failure);
            }
          }
        }
      });
}

}  // namespace pricefeed
