#include "store/records/rollbacks.hpp"

#include <algorithm>

#include "store/sqlite/database.hpp"

namespace pricefeed {

Rollbacks::Rollbacks(Store& store, FeedKey feed, std::optional<RunId> target) : Queries(store), feed_(feed) {
  if (target) {
    standing_.push_back({INT64_MAX, *target});
  }
  Rows rows = database_.query("SELECT run, target FROM rollbacks WHERE feed = ? ORDER BY run DESC", feed);
  for (Rollback one; rows.next(one.run, one.target);) {
    if (standing_.empty() || one.run <= standing_.back().target) {
      standing_.push_back(one);
    }
  }
}

bool Rollbacks::is_undone(RunId run) const {
  return std::ranges::any_of(standing_, [&](Rollback one) { return one.target < run && run < one.run; });
}

void Rollbacks::save(RunId run) {
  standing_.at(0).run = run;
  database_.execute("UPDATE rollbacks SET stands = 0 WHERE feed = ?", feed_);
  for (const Rollback& one : standing_) {
    database_.execute("INSERT OR REPLACE INTO rollbacks VALUES (?, ?, ?, 1)", feed_, one.run, one.target);
  }
}

}  // namespace pricefeed
