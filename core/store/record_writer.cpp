#include "store/record_writer.hpp"

#include <algorithm>

#include "store/product_summaries.hpp"
#include "store/sqlite/database.hpp"
#include "store/sqlite/schema.hpp"
#include "store/store.hpp"
#include "store/stream.hpp"

namespace pricefeed {

RecordWriter::RecordWriter(Store& store, FeedKey feed, Time now, std::int64_t expected)
    : Queries(store),
      feed_(feed),
      now_(now),
      expected_(expected),
      marks_products_(ProductSummaries(store).is_enabled()),
      is_catalog_(marks_products_ && store.feeds().catalog().key == feed),
      updater_(store, feed, expected > 1 && 4 * expected > store.feeds().at(feed).offers,
               [this](std::string_view id) { mark_former_product(id); }) {
  has_dropped_index_ = HeadStager(store, feed).outnumber_the_site(expected);
  if (has_dropped_index_) {
    database_.run_script(drop_shelf_indexes);
  } else if (expected >= 1000) {  // The shelf is then written all over.
    database_.enlarge_cache();
  }
}

// A feed keeps the shelf that it got with its first heads.
std::int64_t RecordWriter::shelf() {
  if (!shelf_ && !(shelf_ = database_.find<std::int64_t>("SELECT shelf FROM feeds WHERE feed = ?", feed_))) {
    set_shelf(HeadStager(store_, feed_).find_shelf(expected_));
  }
  return *shelf_;
}

void RecordWriter::set_shelf(std::int64_t shelf) {
  database_.execute("UPDATE feeds SET shelf = ? WHERE feed = ?", shelf_ = shelf, feed_);
}

void RecordWriter::adopt(const StagedHeads& staged) {
  set_shelf(staged.shelf);
  ProductSummaries(store_).mark_feed(feed_);
  has_written_ = true;
  more_offers_ += staged.offers;
  more_matched_ += staged.matched;
}

void RecordWriter::count(Presence presence, bool is_matched, int step) {
  has_written_ = true;
  more_offers_ += presence == Presence::usable ? step : 0;
  more_matched_ += presence == Presence::usable && is_matched ? step : 0;
}

void RecordWriter::put(const Head& head, Before before) {
  count(before.presence, before.is_matched, -1);
  count(head.presence(), head.match.found(), 1);
  if (marks_products_ && (is_catalog_ || head.match.found())) {
    changed_products_.push_back(is_catalog_ ? head.id : head.match.product);
  }
  if (before.presence == Presence::absent) {
    // A statement of several rows first copies each page that it changes, and in the indexes those are many.
    if (added_.push_back(head); !has_dropped_index_ || added_.size() == 256) {
      insert_added();
    }
    return;
  }
  if (!head.digest && before.is_matched) {
    mark_former_product(head.id);
  }
  updater_.update(head);
}

void RecordWriter::mark_former_product(std::string_view id) {
  if (marks_products_) {
    ProductSummaries(store_).mark_offer(feed_, id);
  }
}

void RecordWriter::insert_added() {
  if (!added_.empty()) {
    HeadStager(store_, feed_).insert(added_, shelf());
    added_.clear();
  }
}

void RecordWriter::keep(const Head& head, Before before) {
  count(before.presence, before.is_matched, -1);
  count(head.presence(), before.is_matched, 1);
  database_.execute("UPDATE heads SET source_hash = ?, lingers_until = ? WHERE feed = ? AND id = ?",
                    head.source_hash, head.lingers_until, feed_, head.id);
  if (before.presence == Presence::lingering ||
      head.lingers_until) {  // A copy elsewhere has to know until when it is online.
    touched_.push_back(head.version);
  }
}

void RecordWriter::set_match(std::string_view id, const StoredHead& before, const Match& match) {
  const Presence presence = before.lingers_until ? Presence::lingering : Presence::usable;
  count(presence, !before.product.empty(), -1);
  count(presence, match.found(), 1);
  if (!before.product.empty()) {
    mark_former_product(id);
  }
  database_.execute("UPDATE heads SET match_kind = ?, product_id = ? WHERE feed = ? AND id = ?", match.kind,
                    match.product, feed_, id);
  // A pin that a person confirms looks the same, but begins to teach.
  if (match.product != before.product || name_of(match.kind) != name_of(before.match) ||
      (match.kind == MatchKind::bulk_pin) != (before.match == MatchKind::bulk_pin)) {
    touched_.push_back(before.version);
  }
}

void RecordWriter::finish(BatchId batch, RunId run, std::optional<Time> stamp) {
  updater_.flush();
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
  ProductSummaries(store_).mark(std::move(changed_products_));
  std::ranges::sort(touched_);
  Stream stream(store_);
  stream.touch(feed_, touched_, now_);
  if (batch != 0) {
    database_.execute("UPDATE batches SET position = ?, run = ?, committed_at = ?, stamp = ? WHERE batch = ?",
                      stream.next_position(), run, now_, stamp.value_or(now_), batch);
  }
}

}  // namespace pricefeed
