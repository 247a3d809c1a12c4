#pragma once

#include <optional>
#include <vector>

#include "store/queries.hpp"

namespace pricefeed {

/// Which of a feed's runs are undone. A rollback returns to the state after its target: it undoes the runs
/// since then, and it cancels the rollbacks since then, which brings back the runs that those had undone.
class Rollbacks : Queries {
 public:
  /// As they stand, or as they will once the feed has been rolled back to `target`.
  Rollbacks(Store& store, FeedKey feed, std::optional<RunId> target = {});

  bool is_undone(RunId run) const;

  /// Stores the rollback to the target, as that run.
  void save(RunId run);

 private:
  struct Rollback {
    RunId run = 0;
    RunId target = 0;
  };

  FeedKey feed_;
  std::vector<Rollback> standing_;  ///< The newest first.
};

}  // namespace pricefeed
