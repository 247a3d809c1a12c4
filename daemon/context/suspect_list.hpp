#pragma once

#include <future>
#include <mutex>

#include "inspect/suspects.hpp"

namespace pricefeed {

/// The site's suspects. A large site takes seconds to search, so there the last search is kept, and renewed
/// in the background.
class SuspectList {
 public:
  struct Found {
    std::vector<Suspect> suspects;  ///< Some may have been settled since.
    std::optional<Time>
        searched_at;  ///< Nothing while the first search is under way, when they are only the withheld ones.
  };

  Found get(Store& store, Time now, const std::stop_token& stop);

 private:
  std::mutex mutex_;
  Found last_;
  std::future<Found> search_;
};

}  // namespace pricefeed
