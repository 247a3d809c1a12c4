#pragma once

#include <algorithm>

#include "net/fetch_options.hpp"
#include "os/interrupted.hpp"
#include "unpack/feed_file.hpp"

namespace pricefeed {

/// Calls `attempt` again after a PassingFailure, as often and as late as the options and the server say.
template <class Attempt>
auto with_retries(const FetchOptions& options, const std::stop_token& stop, const Attempt& attempt) {
  constexpr Seconds longest_wait{60};  // A server that asks for more patience is left for a later round.
  for (int failures = 0;; ++failures) {
    try {
      return attempt();
    } catch (const PassingFailure& failure) {
      if (failures >= options.retries || failure.retry_after > longest_wait) {
        throw;
      }
      sleep_for(std::max(failure.retry_after, std::min(options.retry_delay * (1 << failures), longest_wait)),
                stop);
    }
  }
}

}  // namespace pricefeed
