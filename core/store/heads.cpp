#include "model/offline_reason.hpp"
#include "store/records.hpp"
#include "store/sqlite/database.hpp"
#include "store/sqlite/online_offers.hpp"

namespace pricefeed {

// The part of Records that reads heads.

#define SELECT_HEADS                                                                                     \
  "SELECT id, version, digest, source_hash, lingers_until, withheld, match_kind, product_id, gtin_key, " \
  "part_key FROM heads "

#define HAS_GTIN \
  GTIN_TEXT " IN (printf('%08d', ?1), printf('%012d', ?1), printf('%013d', ?1), printf('%014d', ?1))"

namespace {

void add_names(Rows&& rows, Records::HeadNames& names) {
  for (std::pair<FeedKey, std::string> name; rows.next(name.first, name.second);) {
    names[name.first].insert(name.second);
  }
}

void visit_heads(Rows&& rows, const Records::VisitHead& visit) {
  for (Head head;
       rows.next(head.id, head.version, head.digest, head.source_hash, head.lingers_until, head.withheld,
                 head.match.kind, head.match.product, head.keys.gtin, head.keys.part);) {
    if (!head.digest) {  // The row of a removed record keeps these, so that a removal changes no index.
      head.match = {};
      head.keys.part = 0;
    }
    visit(head);
  }
}

}  // namespace

void Records::for_each_head(FeedKey feed, const VisitHead& visit) {
  visit_heads(database_.query(SELECT_HEADS "WHERE " OF_FEED("?") " ORDER BY id", feed), visit);
}

void Records::visit_head(FeedKey feed, std::string_view id, const VisitHead& visit) {
  visit_heads(database_.query(SELECT_HEADS "WHERE " OF_FEED("?") " AND id = ?", feed, id), visit);
}

void Records::scan_heads(FeedKey feed, const VisitHead& visit) {
  Head head;
  bool is_matched = false;
  database_.scan("SELECT 1 FROM heads WHERE " OF_FEED("?") " AND emit(?, id, version, digest, source_hash, lingers_until, withheld, product_id IS NOT NULL)",
                 std::tie(head.id, head.version, head.digest, head.source_hash, head.lingers_until,
                          head.withheld, is_matched),
                 [&] {
                   head.match.product = is_matched && head.digest ? "?" : "";
                   visit(head);
                 },
                 feed);
}

std::optional<StoredHead> Records::head(FeedKey feed, std::string_view id) {
  std::optional<StoredHead> found;
  visit_head(feed, id, [&](const Head& head) { found = StoredHead::of(head); });
  return found;
}

std::optional<StoredRecord> Records::current(FeedKey feed, std::string_view id) {
  const auto found = head(feed, id);
  Version version;
  return found && load(found->version, version) ? std::optional(StoredRecord{*found, std::move(version)})
                                                : std::nullopt;
}

std::optional<Offer> Records::live(FeedKey feed, std::string_view id) {
  const auto record = current(feed, id);
  return record && !record->version.deleted ? std::optional(record->version.offer) : std::nullopt;
}

std::optional<std::string> Records::last_product(FeedKey feed, std::string_view id) {
  return database_.find<std::string>("SELECT product_id FROM heads WHERE feed = ? AND id = ?", feed, id);
}

// Most usable records are plainly online, so it looks only at those that linger, are withheld or are blocked.
std::int64_t Records::count_online(const FeedState& feed, Time now) {
  if (feed.expires_at() <= now) {
    return 0;
  }
  Rows rows = database_.query(R"(
    SELECT version, lingers_until, max(withheld), EXISTS (SELECT 1 FROM blocks b WHERE b.feed = ?1 AND b.id = h.id) FROM (
      SELECT id, version, lingers_until, withheld FROM heads INDEXED BY lingering_heads WHERE feed = ?1 AND lingers_until IS NOT NULL
      UNION SELECT id, version, lingers_until, withheld FROM heads INDEXED BY withheld_heads WHERE feed = ?1 AND withheld
      UNION SELECT id, version, lingers_until, 1 FROM market_holds CROSS JOIN heads USING (feed, id, version)
      WHERE feed = ?1 AND is_open
      UNION SELECT id, version, lingers_until, withheld FROM blocks CROSS JOIN heads USING (feed, id)
            WHERE feed = ?1 AND digest IS NOT NULL) h GROUP BY id)",
                              feed.key);
  std::int64_t online = feed.offers;
  Version version;
  Time grace_end;
  bool is_withheld = false;
  for (Circumstances state; rows.next(version.id, grace_end, is_withheld, state.is_blocked);) {
    const bool lingers = grace_end != Time{};
    state.is_grace_over = lingers && grace_end <= now;
    if (!is_withheld || !load(version.id, version)) {
      version.hold.reset();
      version.market_hold.reset();
    }
    online += (offline_reason(version, state, now) ? 0 : 1) - (lingers ? 0 : 1);
  }
  return online;
}

std::int64_t Records::count_heads(FeedKey feed) {
  return database_.count("SELECT count(*) FROM heads WHERE " OF_FEED("?"), feed);
}

std::vector<std::string> Records::ids_with_gtin(FeedKey feed, MatchKey gtin) {
  return database_.all<std::string>(
      "WITH found AS (SELECT id, digest IS NULL AS removed FROM heads INDEXED BY heads_by_gtin WHERE shelf = "
      "(SELECT shelf FROM feeds WHERE feed = ?2) AND " HAS_GTIN
      " AND feed = ?2) "
      "SELECT id FROM found WHERE removed = (SELECT min(removed) FROM found) ORDER BY id LIMIT 20",
      gtin, feed);
}

void Records::find_by_key(MatchKey key, HeadNames& found) {
  add_names(key > 0
                ? database_.query("SELECT feed, id FROM heads h INDEXED BY heads_by_gtin WHERE " ON_ANY_SHELF
                                  " AND " HAS_GTIN,
                                  key)
                : database_.query("SELECT feed, id FROM heads h INDEXED BY heads_by_part WHERE " ON_ANY_SHELF
                                  " AND part_key = ? AND " HAS_LOOSE_PART,
                                  key),
            found);
}

void Records::find_by_product(std::string_view product, HeadNames& found) {
  add_names(database_.query("SELECT feed, id FROM heads h INDEXED BY heads_by_product WHERE " ON_ANY_SHELF
                            " AND product_id = ?",
                            product),
            found);
}

std::vector<std::string> Records::ids_after(FeedKey feed, std::string_view id, std::int64_t most) {
  return database_.all<std::string>(
      "SELECT id FROM heads WHERE " OF_FEED("?") " AND id > coalesce(?, '') ORDER BY id LIMIT ?", feed, id,
      most);
}

std::vector<std::string> Records::live_ids(FeedKey feed, std::int64_t offset, std::int64_t most) {
  return database_.all<std::string>(
      "SELECT id FROM heads WHERE " OF_FEED("?") " AND digest IS NOT NULL ORDER BY id LIMIT ? OFFSET ?", feed,
      most, offset);
}

std::int64_t Records::count_lingering(FeedKey feed) {
  return database_.count(
      "SELECT count(*) FROM heads INDEXED BY lingering_heads WHERE feed = ? AND lingers_until IS NOT "
      "NULL",
      feed);
}

void Records::for_each_unmatched(FeedKey feed, const std::function<bool(std::string_view)>& visit) {
  Rows rows = database_.query(
      "SELECT id FROM heads WHERE digest IS NOT NULL AND product_id IS NULL AND " OF_FEED("?"), feed);
  for (std::string_view id; rows.next(id) && visit(id);) {
  }
}

std::vector<std::string> Records::withheld_ids(FeedKey feed) {
  return database_.all<std::string>(
      "SELECT id FROM heads INDEXED BY withheld_heads WHERE feed = ? AND withheld ORDER BY id", feed);
}

std::int64_t Records::count_withheld(FeedKey feed) {
  return database_.count(
      "SELECT count(*) FROM heads INDEXED BY withheld_heads WHERE feed = ? AND withheld AND "
      "lingers_until IS NULL",
      feed);
}

WithheldOffers Records::withheld_offers(FeedKey feed) {
  WithheldOffers withheld;
  VersionId last = 0;
  database_
      .query(R"(
      SELECT count(DISTINCT id), max(version), max(since) FROM (
        SELECT id, version, 0 AS since FROM heads INDEXED BY withheld_heads WHERE feed = ?1 AND withheld
        UNION ALL SELECT id, 0, since FROM market_holds WHERE feed = ?1 AND is_open))",
             feed)
      .next(withheld.count, last, withheld.newest);
  withheld.newest = std::max(withheld.newest, last != 0 ? commit_of(last).time : Time{});
  return withheld;
}

}  // namespace pricefeed
