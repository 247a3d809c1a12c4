#include "store/heads.hpp"

#include "store/database.hpp"
#include "store/schema.hpp"

namespace pricefeed {

void Heads::for_each(FeedKey feed, const std::function<void(const Head&)>& visit) {
  Rows rows = database_.query(
      "SELECT id, version, digest, source_hash, lingers_until, withheld, match_kind, product_id, gtin_key, "
      "part_key FROM heads WHERE feed = ? ORDER BY id",
      feed);
  for (Head head;
       rows.next(head.id, head.version, head.digest, head.source_hash, head.lingers_until, head.withheld,
                 head.match.kind, head.match.product, head.keys.gtin, head.keys.part);) {
    visit(head);
  }
}

void Heads::for_each_state(FeedKey feed, const std::function<void(const HeadState&)>& visit) {
  HeadState head;
  database_.scan(R"(
    SELECT 1 FROM heads WHERE feed = ?
    AND emit(?, id, version, digest, source_hash, lingers_until, withheld, product_id IS NOT NULL))",
                 std::tie(head.id, head.version, head.digest, head.source_hash, head.lingers_until,
                          head.withheld, head.matched),
                 [&] { visit(head); }, feed);
}

std::optional<HeadState> Heads::find_state(FeedKey feed, std::string_view id) {
  HeadState head;
  head.id = id;
  Rows rows = database_.query(
      "SELECT version, digest, source_hash, lingers_until, withheld, product_id IS NOT NULL FROM heads WHERE "
      "feed = ? AND id = ?",
      feed, id);
  return rows.next(head.version, head.digest, head.source_hash, head.lingers_until, head.withheld,
                   head.matched)
             ? std::optional(head)
             : std::nullopt;
}

std::optional<StoredHead> Heads::find(FeedKey feed, std::string_view id) {
  StoredHead head;
  const bool found =
      database_
          .query(
              "SELECT version, lingers_until, match_kind, product_id, gtin_key, part_key FROM heads WHERE "
              "feed = ? AND id = ?",
              feed, id)
          .next(head.version, head.lingers_until, head.match, head.product, head.keys.gtin, head.keys.part);
  return found ? std::optional(head) : std::nullopt;
}

std::int64_t Heads::count(FeedKey feed) {
  return database_.find<std::int64_t>("SELECT count(*) FROM heads WHERE feed = ?", feed).value();
}

std::vector<std::string> Heads::with_gtin(FeedKey feed, MatchKey gtin) {
  return database_.all<std::string>(R"(
      WITH found AS (SELECT id, digest IS NULL AS removed FROM heads WHERE feed = ? AND gtin_key = ?)
      SELECT id FROM found WHERE removed = (SELECT min(removed) FROM found) LIMIT 20)",
                                    feed, gtin);
}

std::vector<std::string> Heads::ids_after(FeedKey feed, std::string_view id, std::int64_t most) {
  return database_.all<std::string>(
      "SELECT id FROM heads WHERE feed = ? AND id > coalesce(?, '') ORDER BY id LIMIT ?", feed, id, most);
}

std::int64_t Heads::count_exceptions(FeedKey feed, Time now) {
  return database_
      .find<std::int64_t>(R"(
      SELECT (SELECT count(*) FROM heads INDEXED BY lingering_heads WHERE feed = ?1 AND lingers_until > ?2)
           - (SELECT count(*) FROM (
                SELECT id, lingers_until FROM heads h INDEXED BY withheld_heads
                WHERE feed = ?1 AND withheld AND NOT EXISTS (
                  SELECT 1 FROM versions WHERE version = h.version AND withheld_in_sale AND (sale_start > ?2 OR sale_end <= ?2))
                UNION
                SELECT id, lingers_until FROM blocks CROSS JOIN heads USING (feed, id) WHERE feed = ?1 AND digest IS NOT NULL)
              WHERE lingers_until IS NULL OR lingers_until > ?2))",
                          feed, now)
      .value();
}

std::vector<std::pair<VersionId, bool>> Heads::unmatched(FeedKey feed) {
  std::vector<std::pair<VersionId, bool>> found;
  Rows rows = database_.query(R"(
    SELECT version, EXISTS (SELECT 1 FROM decisions d WHERE d.feed = h.feed AND d.id = h.id)
    FROM heads h WHERE feed = ? AND digest IS NOT NULL AND product_id IS NULL)",
                              feed);
  for (std::pair<VersionId, bool> one; rows.next(one.first, one.second);) {
    found.push_back(one);
  }
  return found;
}

std::vector<SharedGtin> Heads::unknown_gtins(std::string_view shop, std::int64_t most) {
  std::vector<SharedGtin> found;
  Rows rows = database_.query(R"(
    SELECT min(version), group_concat(DISTINCT name) FROM feeds CROSS JOIN heads USING (feed)
    WHERE name <> 'catalog' AND match_kind <> 1 AND gtin_key <> 0 AND digest IS NOT NULL
    GROUP BY gtin_key
    HAVING count(DISTINCT feed) > 1 AND max(name = coalesce(?, name))
      AND NOT EXISTS (SELECT 1 FROM product_keys WHERE key = gtin_key)
    ORDER BY count(DISTINCT feed) DESC, gtin_key LIMIT ?)",
                              shop, most);
  for (SharedGtin one; rows.next(one.example, one.shops);) {
    found.push_back(one);
  }
  return found;
}

std::vector<std::string> Heads::withheld(FeedKey feed) {
  return database_.all<std::string>(
      "SELECT id FROM heads INDEXED BY withheld_heads WHERE feed = ? AND withheld ORDER BY id", feed);
}

std::int64_t Heads::count_withheld(FeedKey feed) {
  return database_
      .find<std::int64_t>(
          "SELECT count(*) FROM heads INDEXED BY withheld_heads WHERE feed = ? AND withheld AND "
          "lingers_until IS NULL",
          feed)
      .value();
}

void Heads::release(FeedKey feed, std::string_view id, VersionId version) {
  database_.execute("UPDATE heads SET version = ?, withheld = 0 WHERE feed = ? AND id = ?", version, feed,
                    id);
}

bool Heads::begin_bulk(std::int64_t heads) {
  constexpr std::int64_t fewest = 20'000;
  const bool pays =
      heads >= fewest &&
      database_.find<int>("SELECT sum(matched) < ?1 AND sum(offers) < 3 * ?1 FROM feeds", heads) == 1;
  if (pays) {
    database_.run_script("DROP INDEX heads_by_product");
  } else if (heads >= 1000) {  // The index is then written all over.
    database_.enlarge_cache();
  }
  return pays;
}

void Heads::end_bulk() {
  database_.run_large_sort(product_index);
}

void Heads::insert(FeedKey feed, std::span<const Head> heads) {
  database_.insert_all("heads", heads, [&](const Head& head) {
    return std::tie(feed, head.id, head.version, head.digest, head.source_hash, head.lingers_until,
                    head.withheld, head.match.kind, head.match.product, head.keys.gtin, head.keys.part);
  });
}

void Heads::replace(FeedKey feed, const Head& head) {
  database_.execute(
      R"(UPDATE heads SET version = ?1, digest = ?2, source_hash = ?3, lingers_until = ?4, withheld = ?5,
                          gtin_key = iif(?2 IS NULL, gtin_key, ?6), part_key = ?7
         WHERE feed = ?8 AND id = ?9)",
      head.version, head.digest, head.source_hash, head.lingers_until, head.withheld, head.keys.gtin,
      head.keys.part, feed, head.id);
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
