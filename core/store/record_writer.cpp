#include "store/record_writer.hpp"

#include <algorithm>

#include "store/sqlite/database.hpp"
#include "store/sqlite/schema.hpp"
#include "store/stream.hpp"

namespace pricefeed {

namespace {

std::optional<std::uint8_t> digits_of(const Head& head) {
  return head.gtin_digits != 0 ? std::optional(head.gtin_digits) : std::nullopt;
}

}  // namespace

RecordWriter::RecordWriter(Store& store, FeedKey feed, Time now, std::int64_t expected)
    : Queries(store), feed_(feed), now_(now), expected_(expected) {
  // When the heads outnumber those that the other shops have, it is quicker to index them all afterwards.
  has_dropped_index_ =
      expected >= 20'000 &&
      database_.find<int>("SELECT 3 * total(offers) < ? FROM feeds WHERE name <> 'catalog'", expected) == 1;
  if (has_dropped_index_) {
    database_.run_script(drop_shelf_indexes);
  } else if (expected >= 1000) {  // The shelf is then written all over.
    database_.enlarge_cache();
  }
}

/// A feed joins the newest shelf if that has room. Shelves grow with the site, so that their number grows
/// slowly.
std::int64_t RecordWriter::shelf() {
  if (!shelf_ && !(shelf_ = database_.find<std::int64_t>("SELECT shelf FROM feeds WHERE feed = ?", feed_))) {
    shelf_ = database_.find<std::int64_t>(R"(
        SELECT newest + (used > 0 AND used + ? > max(100000, site / 16)) FROM (
          SELECT newest, total(offers) FILTER (WHERE shelf = newest AND name <> 'catalog') AS used, total(offers) AS site
          FROM feeds, (SELECT max(shelf) AS newest FROM shelves)))",
                                          expected_);
    database_.execute("INSERT OR IGNORE INTO shelves VALUES (?)", shelf_);
    database_.execute("UPDATE feeds SET shelf = ? WHERE feed = ?", shelf_, feed_);
  }
  return *shelf_;
}

void RecordWriter::count(Presence presence, bool is_matched, int step) {
  has_written_ = true;
  more_offers_ += presence == Presence::usable ? step : 0;
  more_matched_ += presence == Presence::usable && is_matched ? step : 0;
}

void RecordWriter::put(const Head& head, Before before) {
  count(before.presence, before.is_matched, -1);
  count(head.presence(), head.match.found(), 1);
  if (before.presence == Presence::absent) {
    // A statement of several rows first copies each page that it changes, and in the indexes those are many.
    if (added_.push_back(head); !has_dropped_index_ || added_.size() == 256) {
      insert_added();
    }
    return;
  }
  // To assign an indexed column rewrites its entry even when it stays the same, which it nearly always does.
  const auto update = [&](const char* sql) {
    return database_.execute(sql, feed_, head.id, head.version, head.digest, head.source_hash,
                             head.lingers_until, head.withheld, head.match.kind, head.match.product,
                             head.keys.part, head.keys.gtin, digits_of(head));
  };
#define SET_VERSION \
  "UPDATE heads SET version = ?3, digest = ?4, source_hash = ?5, lingers_until = ?6, withheld = ?7"
#define OF_HEAD " WHERE feed = ?1 AND id = ?2"
  if (!head.digest) {  // It keeps its GTIN, so that it can still be looked up.
    update(SET_VERSION ", match_kind = ?8, product_id = ?9, part_key = ?10" OF_HEAD " AND ?12 IS NULL");
  } else if (update(SET_VERSION OF_HEAD " AND (match_kind, product_id, part_key, gtin_key, gtin_digits) IS "
                                        "(?8, ?9, ?10, ?11, ?12)") == 0) {
    update(SET_VERSION
           ", (match_kind, product_id, part_key, gtin_key, gtin_digits) = (?8, ?9, ?10, ?11, ?12)" OF_HEAD);
  }
}

void RecordWriter::insert_added() {
  const std::int64_t on_shelf = added_.empty() ? 0 : shelf();
  database_.insert_all("heads", std::span<const Head>(added_), [&](const Head& head) {
    return std::tuple(feed_, head.id, head.version, head.digest, head.source_hash, head.lingers_until,
                      head.withheld, head.match.kind, head.match.product, head.keys.gtin, head.keys.part,
                      digits_of(head), on_shelf);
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
  database_.execute("UPDATE heads SET match_kind = ?, product_id = ? WHERE feed = ? AND id = ?", match.kind,
                    match.product, feed_, id);
  if (match.product != before.product || name_of(match.kind) != name_of(before.match)) {
    touched_.push_back(before.version);
  }
}

void RecordWriter::finish(BatchId batch, RunId run, std::optional<Time> stamp) {
  insert_added();
  if (has_dropped_index_) {
    database_.run_large_sort(create_shelf_indexes);
  }
  if (has_written_) {
    database_.execute(
        "UPDATE site SET commits = commits + 1 WHERE NOT (SELECT is_free FROM feeds WHERE feed = ?)", feed_);
    database_.execute(
        "UPDATE feeds SET offers = offers + ?, matched = matched + ?, revision = (SELECT commits FROM site) "
        "WHERE feed = ? AND NOT is_free",
        more_offers_, more_matched_, feed_);
  }
  std::ranges::sort(touched_);
  Stream stream(store_);
  stream.touch(feed_, touched_, now_);
  if (batch != 0) {
    database_.execute("UPDATE batches SET position = ?, run = ?, committed_at = ?, stamp = ? WHERE batch = ?",
                      stream.next_position(), run, now_, stamp.value_or(now_), batch);
  }
}

}  // namespace pricefeed
