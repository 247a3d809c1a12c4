#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "base/os/interrupted.hpp"

namespace pricefeed {

/// A semaphore whose wait a stop request ends.
class Semaphore {
 public:
  explicit Semaphore(unsigned places) : free_(places) {}

  /// Holds a place. A null semaphore lets everyone pass.
  class Pass {
   public:
    Pass(Semaphore* semaphore, const std::stop_token& stop) : semaphore_(semaphore) {
      if (semaphore_ == nullptr) {
        return;
      }
      std::unique_lock lock(semaphore_->mutex_);
      if (!semaphore_->freed_.wait(lock, stop, [&] { return semaphore_->free_ > 0; })) {
        throw Interrupted();
      }
      --semaphore_->free_;
    }

    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;

    ~Pass() {
      if (semaphore_ != nullptr) {
        const std::lock_guard lock(semaphore_->mutex_);
        ++semaphore_->free_;
        semaphore_->freed_.notify_one();
      }
    }

   private:
    Semaphore* semaphore_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable_any freed_;
  unsigned free_;
};

}  // namespace pricefeed
