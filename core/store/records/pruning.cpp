#include "store/records/pruning.hpp"

#include <algorithm>

#include "model/thresholds.hpp"
#include "store/records/former_articles.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace pricefeed {

bool Pruning::prune_some(FeedKey feed, Time cutoff) {
  constexpr std::int64_t step = threshold::pruned_per_transaction;
  Batch batch;
  VersionId pruned = 0;
  Position position = 0;
  Time committed_at;
  SpanId first_span = 0;
  SpanId end_span = 0;
  // In the order of the commits even if the clock once went back, so that no chain gets a gap.
  const bool found =
      database_
          .query(
              R"(
    SELECT batch, first_version, end_version, pruned, position, committed_at, first_span, end_span FROM batches INDEXED BY unpruned_batches
    WHERE feed = ? AND position IS NOT NULL AND pruned >= 0 ORDER BY position LIMIT 1)",
              feed)
          .next(batch.id, batch.first, batch.end, pruned, position, committed_at, first_span, end_span);
  if (!found || committed_at > cutoff) {
    return false;
  }
  database_.execute("UPDATE feeds SET horizon = ?, history_from = max(history_from, ?) WHERE feed = ?",
                    position, committed_at, feed);
  database_.execute("DELETE FROM touches WHERE batch = ?", batch.id);
  const VersionId from = batch.first + pruned;
  const VersionId to = std::min(from + step, batch.end);
  thin_spans(feed, first_span + pruned, std::min(first_span + pruned + step, end_span), committed_at);
  database_.execute(
      "DELETE FROM holds WHERE version IN (SELECT previous FROM versions WHERE version >= ? AND version < ?)",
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
  for (const RecordNumber record : database_.all<RecordNumber>(R"(
      SELECT record FROM versions v CROSS JOIN private_heads h USING (id, version)
      WHERE v.version >= ? AND v.version < ? AND deleted AND feed = ?)",
                                                               from, to, feed)) {
    forget(store_.records().head(record));
  }
  database_.execute(R"(
      DELETE FROM versions WHERE version >= ?1 AND version < ?2 AND deleted
        AND NOT EXISTS (SELECT 1 FROM private_heads h WHERE feed = ?3 AND h.id = versions.id))",
                    from, to, feed);
  const bool more =
      first_span + pruned + step < end_span ||
      database_.exists("SELECT 1 FROM versions WHERE version >= ? AND version < ?", to, batch.end);
  database_.execute("UPDATE batches SET pruned = ? WHERE batch = ?", more ? pruned + step : -1, batch.id);
  return true;
}

// From here on only each day's best price shows. So a span `p` within one day can go if it was a time
// offline, or if the span before or after it was as good. The one before it then lasts a little longer on
// that day.
void Pruning::thin_spans(FeedKey feed, SpanId from, SpanId to, Time replaced_by) {
  for (const SpanId later : database_.all<SpanId>(R"(
      SELECT s.span FROM spans s CROSS JOIN spans p ON p.span = s.previous CROSS JOIN spans q ON q.span = p.previous
      WHERE s.span >= ?1 AND s.span < ?2 AND s.since <= ?3 AND p.since <= s.since AND p.since > s.since / 86400 * 86400
        AND NOT s.starts_article AND NOT p.starts_article
        AND NOT EXISTS (SELECT 1 FROM rollbacks b WHERE feed = ?4 AND b.run > q.run AND target < s.run)
        AND (p.price = 0 OR s.currency = p.currency AND (s.rank <= p.rank AND s.price <= p.price
          OR q.currency = p.currency AND q.rank <= p.rank AND q.price <= p.price)))",
                                                  from, to, replaced_by, feed)) {
    const auto earlier = database_.find<SpanId>(
        "DELETE FROM spans WHERE span = (SELECT previous FROM spans WHERE span = ?) RETURNING previous",
        later);
    database_.execute("UPDATE spans SET previous = ? WHERE span = ?", earlier, later);
  }
}

/// A removed record goes. The spans of an offer stay for its product's chart.
void Pruning::forget(const Head& head) {
  FormerArticles(store_).add(head.span, head.last_product, head.feed(), head.id);
  for (std::optional<SpanId> span = head.span; span;) {
    span = database_.find<SpanId>(
        "DELETE FROM spans WHERE span = ?1 AND NOT EXISTS (SELECT 1 FROM former_articles WHERE span = ?1) "
        "RETURNING previous",
        span);
  }
  database_.execute("DELETE FROM heads WHERE record = ?", head.record);
  database_.execute("DELETE FROM records WHERE record = ?", head.record);
}

void Pruning::prune_batches(FeedKey feed) {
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
