#include "store/pruning.hpp"

#include <algorithm>

#include "store/price_timeline.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace pricefeed {

bool Pruning::prune_some(FeedKey feed, Time cutoff) {
  constexpr VersionId step = 10'000;
  Batch batch;
  VersionId pruned = 0;
  Position position = 0;
  Time committed_at;
  // In the order of the commits even if the clock once went back, so that no chain gets a gap.
  const bool found = database_
                         .query(
                             R"(
    SELECT batch, first_version, end_version, pruned, position, committed_at FROM batches INDEXED BY unpruned_batches
    WHERE feed = ? AND position IS NOT NULL AND pruned >= 0 ORDER BY position LIMIT 1)",
                             feed)
                         .next(batch.id, batch.first, batch.end, pruned, position, committed_at);
  if (!found || committed_at > cutoff) {
    return false;
  }
  database_.execute("UPDATE feeds SET horizon = ?, history_from = max(history_from, ?) WHERE feed = ?",
                    position, committed_at, feed);
  database_.execute("DELETE FROM touches WHERE batch = ?", batch.id);
  const VersionId from = batch.first + pruned;
  const VersionId to = std::min(from + step, batch.end);
  if (const FeedState state = store_.feeds().at(feed); !state.is_free && state.name != catalog_id) {
    PriceTimeline(store_, state).keep_days_before(from, to);
  }
  database_.execute(
      "DELETE FROM market_holds WHERE version IN (SELECT previous FROM versions WHERE version >= ? AND "
      "version < ?)",
      from, to);
  // A row whose texts later versions share only leaves the history. It goes with the last of them.
  database_.execute(R"(
    DELETE FROM versions WHERE version IN (
      SELECT last.texts_in FROM versions v JOIN versions last ON last.version = v.previous
      WHERE v.version >= ? AND v.version < ? AND v.texts_in IS NULL))",
                    from, to);
  const int unlinked = database_.execute(
      "UPDATE versions SET previous = NULL WHERE version >= ? AND version < ? AND previous = texts_in", from,
      to);
  if (database_.execute("DELETE FROM versions WHERE version IN (SELECT previous FROM versions WHERE version "
                        ">= ? AND version < ?)",
                        from, to) +
          unlinked >
      0) {
    database_.execute(
        "UPDATE feeds SET oldest_whole_run = max(oldest_whole_run, (SELECT run FROM batches WHERE batch = "
        "?)) WHERE feed = ?",
        batch.id, feed);
  }
  database_.execute(R"(
      DELETE FROM heads WHERE feed = ?3 AND version >= ?1 AND version < ?2
        AND id IN (SELECT id FROM versions WHERE version >= ?1 AND version < ?2 AND deleted))",
                    from, to, feed);
  database_.execute(R"(
      DELETE FROM versions WHERE version >= ?1 AND version < ?2 AND deleted
        AND NOT EXISTS (SELECT 1 FROM heads WHERE feed = ?3 AND heads.id = versions.id))",
                    from, to, feed);

  const bool more =
      database_.find<int>("SELECT 1 FROM versions WHERE version >= ? AND version < ?", to, batch.end)
          .has_value();
  database_.execute("UPDATE batches SET pruned = ? WHERE batch = ?", more ? pruned + step : -1, batch.id);
  return true;
}

void Pruning::prune_batches(FeedKey feed) {
  database_.execute(
      "DELETE FROM outages WHERE feed = ?1 AND id <> '' AND until < ?2 AND NOT EXISTS (SELECT 1 FROM heads "
      "WHERE feed = ?1 AND id = outages.id)",
      feed, never);
  database_.execute(R"(
    DELETE FROM batches WHERE feed = ? AND pruned < 0
    AND NOT EXISTS (SELECT 1 FROM versions WHERE version >= first_version AND version < end_version))",
                    feed);
}

RunId Pruning::oldest_whole_run(FeedKey feed) {
  return database_.find<RunId>("SELECT oldest_whole_run FROM feeds WHERE feed = ?", feed).value_or(0);
}

void Pruning::prune_runs(FeedKey feed, Time published_before, Time troubled_before, Time unchanged_before) {
  database_.execute(R"(
      DELETE FROM runs WHERE feed = ?1 AND run <> (SELECT last_run FROM feeds WHERE feed = ?1)
        AND run IS NOT (SELECT max(run) FROM runs WHERE feed = ?1 AND outcome = 'published' AND time <= ?2)
        AND time <= CASE outcome WHEN 'published' THEN ?2 WHEN 'unchanged' THEN ?4 ELSE ?3 END)",
                    feed, published_before, troubled_before, unchanged_before);
}

}  // namespace pricefeed
