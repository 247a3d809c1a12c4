#pragma once

#include <chrono>
#include <csignal>

namespace pricefeed::service {

/// Takes signals in turn instead of in a handler. Made before any thread, since threads inherit the mask.
class Signals {
 public:
  enum class Request { none, reload, stop };

  Signals();
  Request wait(std::chrono::milliseconds patience);

  /// Ends the process after that long, wherever it is. No commit is ever half done.
  static void exit_within(std::chrono::seconds patience);

 private:
  sigset_t handled_{};
};

}  // namespace pricefeed::service
