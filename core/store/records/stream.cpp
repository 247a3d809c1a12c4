#include "store/records/stream.hpp"

#include <algorithm>
#include <map>

#include "store/catalog/product_summaries.hpp"
#include "store/market/price_bands.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"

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
  Rows rows = database_.query(R"(
    SELECT batch, first_version, end_version, feed, position, stamp, is_touch FROM batches WHERE position = CASE WHEN ?2 IS NULL
      THEN (SELECT min(position) FROM batches WHERE position >= ?1)
      ELSE (SELECT min(position) FROM batches WHERE position >= ?1 AND feed = ?2) END AND feed = coalesce(?2, feed))",
                              position, feed);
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

std::vector<RecordNumber> Stream::touched_after(FeedKey feed, Position position) {
  return database_.all<RecordNumber>(R"(
    SELECT DISTINCT record FROM batches CROSS JOIN touches USING (batch) CROSS JOIN versions USING (version)
      CROSS JOIN records USING (feed, id)
    WHERE feed = ? AND position > ? ORDER BY record)",
                                     feed, position);
}

BatchId Stream::touch(FeedKey feed, std::vector<VersionId> versions, Time now) {
  if (versions.empty()) {
    return 0;
  }
  const BatchId batch = database_.insert(
      "INSERT INTO batches (feed, is_touch, position, committed_at, stamp) VALUES (?1, 1, ?2, ?3, ?3)", feed,
      next_position(), now);
  std::ranges::sort(versions);
  database_.insert_all<VersionId>("touches", versions,
                                  [&](VersionId version) { return std::tuple(batch, version); });
  return batch;
}

bool Stream::is_anything_due() {
  return database_.exists("SELECT 1 FROM private_passed_spans UNION ALL SELECT 1 FROM private_turned_feeds");
}

void Stream::touch_what_is_due() {
  // The clock is read before the views read it, so no moment falls between this call and the next.
  const Time now = system_now();
  const std::vector<FeedKey> turned = database_.all<FeedKey>("SELECT feed FROM private_turned_feeds");
  std::map<FeedKey, std::vector<VersionId>> due;
  const bool has_summaries = ProductSummaries(store_).is_enabled();
  PriceBands bands(store_);
  for (const RecordNumber record : database_.all<RecordNumber>(
           "SELECT DISTINCT record FROM private_passed_spans CROSS JOIN heads USING (record)")) {
    if (const Head head = store_.records().head(record); head.digest) {
      due[head.feed()].push_back(head.version);
      has_summaries ? ProductSummaries(store_).mark({head.product}) : void();
      bands.mark_due(head.product);
    }
  }
  for (const FeedKey feed : turned) {
    std::vector<VersionId>& live = due[feed] = {};
    store_.records().scan_standings(
        feed, [&](const Standing& head) { head.digest ? live.push_back(head.version) : void(); });
    has_summaries ? ProductSummaries(store_).mark_all_of(feed) : void();
    bands.put_off(feed);
    database_.execute("UPDATE feeds SET streamed_as_expired = NOT streamed_as_expired WHERE feed = ?", feed);
  }
  for (auto& [feed, versions] : due) {
    touch(feed, std::move(versions), now);
  }
  database_.execute("UPDATE site SET streamed_until = ?", now);
}

}  // namespace pricefeed
