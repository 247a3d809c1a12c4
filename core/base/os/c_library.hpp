#pragma once

#include <exception>
#include <memory>
#include <utility>

namespace pricefeed {

template <auto release>
struct Releaser {
  template <class T>
  void operator()(T* object) const {
    release(object);
  }
};

/// Owns an object of a C library, given the function that frees it.
template <class T, auto release>
using Handle = std::unique_ptr<T, Releaser<release>>;

/// Carries an exception around a C library: caught inside its callback, thrown again once it has returned.
class CallbackGuard {
 public:
  /// False when `work` threw, or an earlier one did.
  template <class Work>
  bool run(const Work& work) noexcept {
    try {
      if (!error_) {
        work();
      }
    } catch (...) {
      error_ = std::current_exception();
    }
    return !error_;
  }

  void rethrow() {
    if (error_) {
      std::rethrow_exception(std::exchange(error_, nullptr));
    }
  }

 private:
  std::exception_ptr error_;
};

}  // namespace pricefeed
