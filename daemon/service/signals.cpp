#include "service/signals.hpp"

#include <unistd.h>

namespace pricefeed::service {

Signals::Signals() {
  sigemptyset(&handled_);
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
    sigaddset(&handled_, number);
  }
  pthread_sigmask(SIG_BLOCK, &handled_, nullptr);
}

Signals::Request Signals::wait(std::chrono::milliseconds patience) {
  const timespec span{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
  const int number = sigtimedwait(&handled_, nullptr, &span);
  return number < 0 ? Request::none : number == SIGHUP ? Request::reload : Request::stop;
}

void Signals::exit_within(std::chrono::seconds patience) {
  std::signal(SIGALRM, [](int) { ::_exit(0); });
  ::alarm(static_cast<unsigned>(patience.count()));
}

}  // namespace pricefeed::service
