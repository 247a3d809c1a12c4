#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "os/interrupted.hpp"

namespace pricefeed {

/// A semaphore whose wait a stop request ends.
class Semaphore {
 public:
  explicit Semaphore(unsigned places) : free_(places) {}

  /// Holds a place. A null gate lets everyone pass.
  class Pass {
   public:
    Pass(Semaphore* gate, const std::stop_token& stop) : gate_(gate) {
      if (gate_ == nullptr) {
        return;
      }
      std::unique_lock lock(gate_->mutex_);
      if (!gate_->freed_.wait(lock, stop, [&] { return gate_->free_ > 0; })) {
        throw Interrupted();
      }
      --gate_->free_;
    }

    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;

    ~Pass() {
      if (gate_ != nullptr) {
        const std::lock_guard lock(gate_->mutex_);
        ++gate_->free_;
        gate_->freed_.notify_one();
      }
    }

   private:
    Semaphore* gate_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable_any freed_;
  unsigned free_;
};

}  // namespace pricefeed
