#include "store/stream.hpp"

#include <map>

#include "store/product_summaries.hpp"
#include "store/sqlite/database.hpp"
#include "store/sqlite/online_offers.hpp"

namespace pricefeed {

std::int64_t Stream::epoch() {
  return database_.find<std::int64_t>("SELECT epoch FROM site").value();
}

void Stream::renew_epoch() {
  database_.execute("UPDATE site SET epoch = random() & 0xFFFFFFFFFFFF");
}

std::int64_t Stream::installation() {
  return database_.find<std::int64_t>("SELECT installation FROM site").value();
}

Position Stream::next_position() {
  const auto now = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
  database_.execute("UPDATE site SET position = max(position + 1, ?)", now.time_since_epoch().count());
  return last_position(std::nullopt);
}

Position Stream::last_position(std::optional<FeedKey> feed) {
  return (feed ? database_.find<Position>(R"(
    SELECT max(horizon, coalesce((SELECT max(position) FROM batches WHERE feed = ?1), 0)) FROM feeds WHERE feed = ?1)",
                                          *feed)
               : database_.find<Position>("SELECT position FROM site"))
      .value_or(0);
}

bool Stream::has_position(FeedKey feed, Position position) {
  return position == 0 || database_.find<int>(R"(
    SELECT 1 FROM batches WHERE feed = ?1 AND position = ?2 UNION ALL SELECT 1 FROM feeds WHERE feed = ?1 AND horizon = ?2)",
                                              feed, position);
}

std::vector<std::string> Stream::pruned_after(Position position) {
  return database_.all<std::string>("SELECT name FROM feeds WHERE horizon > ?", position);
}

std::optional<StreamBatch> Stream::batch_from(std::optional<FeedKey> feed, Position position) {
#define SELECT_BATCH                                                                                       \
  "SELECT batch, first_version, end_version, feed, position, stamp, is_touch FROM batches WHERE position " \
  ">= ? "
  Rows rows = feed ? database_.query(SELECT_BATCH "AND feed = ? ORDER BY position", position, *feed)
                   : database_.query(SELECT_BATCH "ORDER BY position", position);
  StreamBatch batch;
  return rows.next(batch.id, batch.first, batch.end, batch.feed, batch.position, batch.stamp, batch.is_touch)
             ? std::optional(batch)
             : std::nullopt;
}

std::vector<VersionId> Stream::versions_in(const StreamBatch& batch, VersionId after, std::int64_t most) {
  return batch.is_touch
             ? database_.all<VersionId>(
                   "SELECT version FROM touches WHERE batch = ? AND version > ? ORDER BY version LIMIT ?",
                   batch.id, after, most)
             : database_.all<VersionId>(
                   "SELECT version FROM versions WHERE version > ? AND version < ? ORDER BY version LIMIT ?",
                   std::max(after, batch.first - 1), batch.end, most);
}

std::vector<std::string> Stream::feeds_changed_after(Position position) {
  return database_.all<std::string>(
      "SELECT name FROM feeds WHERE horizon > ?1 OR feed IN (SELECT feed FROM batches WHERE position > ?1)",
      position);
}

BatchId Stream::open_touch(FeedKey feed, Time now) {
  return database_.insert(
      "INSERT INTO batches (feed, is_touch, position, committed_at, stamp) VALUES (?1, 1, ?2, ?3, ?3)", feed,
      next_position(), now);
}

void Stream::touch(FeedKey feed, std::span<const VersionId> versions, Time now) {
  const BatchId batch = versions.empty() ? 0 : open_touch(feed, now);
  for (const VersionId version : versions) {
    database_.execute("INSERT OR IGNORE INTO touches VALUES (?, ?)", batch, version);
  }
  ProductSummaries(store_).mark_versions(feed, versions);
}

void Stream::touch_all(FeedKey feed, Time now) {
  database_.execute(
      "INSERT INTO touches SELECT ?, version FROM heads WHERE feed = ? AND digest IS NOT NULL ORDER BY "
      "version",
      open_touch(feed, now), feed);
  ProductSummaries(store_).mark_feed(feed);
}

bool Stream::is_anything_due(Time now) {
  return database_.find<int>("SELECT EXISTS (" PASSED_MOMENTS("?1") ") OR EXISTS (" TURNED_FEEDS("?1") ")",
                             now) == 1;
}

void Stream::touch_what_is_due(Time now) {
  std::map<FeedKey, std::vector<VersionId>> due;
  Rows rows = database_.query("SELECT h.feed, h.version FROM " HEADS_CHANGED_BY_CLOCK("?1"), now);
  FeedKey feed = 0;
  for (VersionId version = 0; rows.next(feed, version);) {
    due[feed].push_back(version);
  }
  for (const auto& [key, versions] : due) {
    touch(key, versions, now);
  }
  for (const FeedKey key : database_.all<FeedKey>(TURNED_FEEDS("?1"), now)) {
    touch_all(key, now);
    database_.execute("UPDATE feeds SET streamed_as_expired = NOT streamed_as_expired WHERE feed = ?", key);
  }
  database_.execute("UPDATE site SET streamed_until = ?", now);
}

}  // namespace pricefeed
