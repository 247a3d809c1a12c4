#include "store/heads.hpp"

#include "store/database.hpp"

namespace pricefeed {

void Heads::for_each(FeedKey feed, const std::function<void(const Head&)>& visit) {
  Rows rows = database_.query(
      "SELECT id, version, digest, source_hash, lingers_until, match_kind, product_id, gtin_key, part_key "
      "FROM heads "
      "WHERE feed = ? ORDER BY id",
      feed);
  for (Head head; rows.next(head.id, head.version, head.digest, head.source_hash, head.lingers_until,
                            head.match.kind, head.match.product, head.keys.gtin, head.keys.part);) {
    visit(head);
  }
}

std::int64_t Heads::count_lingering(FeedKey feed, Time now) {
  return database_
      .find<std::int64_t>("SELECT count(*) FROM heads WHERE feed = ? AND lingers_until > ?", feed, now)
      .value();
}

void Heads::insert(FeedKey feed, const Head& head) {
  database_.execute("INSERT INTO heads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", feed, head.id, head.version,
                    head.digest, head.source_hash, head.lingers_until, head.match.kind, head.match.product,
                    head.keys.gtin, head.keys.part);
}

void Heads::replace(FeedKey feed, const Head& head) {
  database_.execute(
      "UPDATE heads SET version = ?, digest = ?, source_hash = ?, lingers_until = ?, gtin_key = ?, part_key "
      "= ? "
      "WHERE feed = ? AND id = ?",
      head.version, head.digest, head.source_hash, head.lingers_until, head.keys.gtin, head.keys.part, feed,
      head.id);
  set_match(feed, head.id, head.match);
}

// Assigning the product rewrites its index entry even when it stays the same, which it nearly always does.
void Heads::set_match(FeedKey feed, std::string_view id, const Match& match) {
  database_.execute(
      "UPDATE heads SET match_kind = ?1, product_id = ?2 "
      "WHERE feed = ?3 AND id = ?4 AND (match_kind <> ?1 OR product_id IS NOT ?2)",
      match.kind, match.product, feed, id);
}

void Heads::touch(FeedKey feed, std::string_view id, Hash source_hash, std::optional<Time> lingers_until) {
  database_.execute("UPDATE heads SET source_hash = ?, lingers_until = ? WHERE feed = ? AND id = ?",
                    source_hash, lingers_until, feed, id);
}

}  // namespace pricefeed
