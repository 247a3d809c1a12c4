#include "store/record_writer.hpp"

#include "store/sqlite/database.hpp"
#include "store/sqlite/schema.hpp"
#include "store/stream.hpp"

namespace pricefeed {

RecordWriter::RecordWriter(Store& store, FeedKey feed, Time now, std::int64_t expected)
    : Queries(store), feed_(feed), now_(now) {
  // When the heads outnumber the site's matches, it is quicker to index the products afterwards.
  has_dropped_index_ =
      expected >= 20'000 &&
      database_.find<int>("SELECT sum(matched) < ?1 AND sum(offers) < 3 * ?1 FROM feeds", expected) == 1;
  if (has_dropped_index_) {
    database_.run_script("DROP INDEX heads_by_product");
  } else if (expected >= 1000) {  // That index is then written all over.
    database_.enlarge_cache();
  }
}

void RecordWriter::count(Presence presence, bool is_matched, int step) {
  more_offers_ += presence == Presence::usable ? step : 0;
  more_matched_ += presence == Presence::usable && is_matched ? step : 0;
}

void RecordWriter::put(const Head& head, Before before) {
  count(before.presence, before.is_matched, -1);
  count(head.presence(), head.match.found(), 1);
  if (before.presence == Presence::absent) {
    if (added_.push_back(head); added_.size() == 256) {
      insert_added();
    }
    return;
  }
  database_.execute(
      R"(UPDATE heads SET version = ?1, digest = ?2, source_hash = ?3, lingers_until = ?4, withheld = ?5,
                          gtin_key = iif(?2 IS NULL, gtin_key, ?6), part_key = ?7
         WHERE feed = ?8 AND id = ?9)",
      head.version, head.digest, head.source_hash, head.lingers_until, head.withheld, head.keys.gtin,
      head.keys.part, feed_, head.id);
  write_match(head.id, head.match);
}

void RecordWriter::insert_added() {
  database_.insert_all("heads", std::span<const Head>(added_), [&](const Head& head) {
    return std::tie(feed_, head.id, head.version, head.digest, head.source_hash, head.lingers_until,
                    head.withheld, head.match.kind, head.match.product, head.keys.gtin, head.keys.part);
  });
  added_.clear();
}

void RecordWriter::keep(const Head& head, Before before) {
  count(before.presence, before.is_matched, -1);
  count(head.presence(), before.is_matched, 1);
  database_.execute("UPDATE heads SET source_hash = ?, lingers_until = ? WHERE feed = ? AND id = ?",
                    head.source_hash, head.lingers_until, feed_, head.id);
  if (before.presence == Presence::lingering) {  // Its grace may have run out while the feed was read.
    touched_.push_back(head.version);
  }
}

void RecordWriter::set_match(std::string_view id, const StoredHead& before, const Match& match) {
  const Presence presence = before.lingers_until ? Presence::lingering : Presence::usable;
  count(presence, !before.product.empty(), -1);
  count(presence, match.found(), 1);
  write_match(id, match);
  if (match.product != before.product || name_of(match.kind) != name_of(before.match)) {
    touched_.push_back(before.version);
  }
}

// Assigning the product rewrites its index entry even when it stays the same, which it nearly always does.
void RecordWriter::write_match(std::string_view id, const Match& match) {
  database_.execute(
      "UPDATE heads SET match_kind = ?1, product_id = ?2 WHERE feed = ?3 AND id = ?4 AND (match_kind <> ?1 "
      "OR product_id IS NOT ?2)",
      match.kind, match.product, feed_, id);
}

void RecordWriter::finish(BatchId batch, RunId run, std::optional<Time> stamp) {
  insert_added();
  if (has_dropped_index_) {
    database_.run_large_sort(product_index);
  }
  database_.execute(
      "UPDATE feeds SET offers = offers + ?, matched = matched + ? WHERE feed = ? AND NOT is_free",
      more_offers_, more_matched_, feed_);
  Stream stream(store_);
  stream.touch(feed_, touched_, now_);
  if (batch != 0) {
    database_.execute("UPDATE site SET commits = commits + (? <> 0)", run);
    database_.execute("UPDATE batches SET position = ?, run = ?, committed_at = ?, stamp = ? WHERE batch = ?",
                      stream.next_position(), run, now_, stamp.value_or(now_), batch);
  }
}

}  // namespace pricefeed
