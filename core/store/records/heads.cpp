#include <algorithm>
#include <utility>

#include "base/text/text.hpp"
#include "store/records/records.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

// The part of Records that reads heads.

namespace {

/// Reads a row of `private_heads`.
bool next_head(Rows& rows, Head& head) {
  std::string_view gtin;
  if (!rows.next(head.record, head.version, head.digest, head.span, head.offline.bits, head.lingers_until,
                 head.trial.until, head.trial.is_newly_matched, head.id, head.match, head.product, gtin,
                 head.keys.part)) {
    return false;
  }
  head.keys.gtin = parse_integer(gtin).value_or(0);
  head.gtin_digits = static_cast<std::uint8_t>(gtin.size());
  head.last_product = head.digest ? "" : std::exchange(head.product, "");
  return true;
}

void visit_heads(Rows&& rows, const Records::VisitHead& visit) {
  for (Head head; next_head(rows, head);) {
    visit(head);
  }
}

}  // namespace

std::optional<Head> Records::head(FeedKey feed, std::string_view id) {
  Head found;
  Rows rows = database_.query("SELECT * FROM private_heads WHERE feed = ? AND id = ?", feed, id);
  return next_head(rows, found) ? std::optional(std::move(found)) : std::nullopt;
}

Head Records::head(RecordNumber record) {
  Head found;
  if (Rows rows = database_.query("SELECT * FROM private_heads WHERE record = ?", record);
      !next_head(rows, found)) {
    database_.refuse_as_damaged("the head of a record is gone");
  }
  return found;
}

std::optional<RecordNumber> Records::number_of(FeedKey feed, std::string_view id) {
  return database_.find<RecordNumber>("SELECT record FROM records WHERE feed = ? AND id = ?", feed, id);
}

std::string Records::id_of(RecordNumber record) {
  return database_.find<std::string>("SELECT id FROM records WHERE record = ?", record).value();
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

void Records::for_each_head(FeedKey feed, const VisitHead& visit) {
  visit_heads(database_.query("SELECT * FROM private_heads WHERE feed = ? ORDER BY id", feed), visit);
}

void Records::for_each_from(RecordNumber first, std::size_t most, const VisitHead& visit) {
  visit_heads(
      database_.query("SELECT * FROM private_heads WHERE record >= ? AND record < ? ORDER BY record LIMIT ?",
                      first, records_of(feed_of(first) + 1), most),
      visit);
}

void Records::scan_standings(FeedKey feed, const std::function<void(const Standing&)>& visit) {
  Standing head;
  database_.scan(
      "SELECT 1 FROM heads WHERE record > ? AND record < ? AND emit(?, record, version, digest, offline, "
      "lingers_until)",
      std::tie(head.record, head.version, head.digest, head.offline.bits, head.lingers_until),
      [&] { visit(head); }, records_of(feed), records_of(feed + 1));
}

void Records::scan_ids(FeedKey feed, const std::function<void(RecordNumber, std::string_view)>& visit) {
  RecordNumber record = 0;
  std::string_view id;
  database_.scan(
      "SELECT 1 FROM records WHERE record > ? AND record <= ? AND emit(?, record, id)", std::tie(record, id),
      [&] { visit(record, id); }, records_of(feed), last_number(feed));
}

void Records::for_each_odd(FeedKey feed, const VisitHead& visit) {
  visit_heads(database_.query(R"(
    SELECT * FROM private_heads WHERE record IN (
      SELECT record FROM heads INDEXED BY odd_heads WHERE (offline <> 0 OR lingers_until IS NOT NULL) AND record > ? AND record < ?)
    ORDER BY id)",
                              records_of(feed), records_of(feed + 1)),
              visit);
}

void Records::for_each_misfit(FeedKey feed, const VisitHead& visit) {
  visit_heads(database_.query(R"(
    SELECT * FROM private_heads WHERE digest IS NOT NULL AND record IN (
      SELECT record FROM records INDEXED BY misfit_records WHERE feed = ? AND match_kind > 13)
    ORDER BY id)",
                              feed),
              visit);
}

void Records::for_each_with_key(MatchKey key, const VisitHead& visit) {
  visit_heads(database_.query(key > 0 ? R"(
    SELECT * FROM private_heads WHERE shelf IN shelves
      AND gtin IN (printf('%08d', ?1), printf('%012d', ?1), printf('%013d', ?1), printf('%014d', ?1)))"
                                      : "SELECT * FROM private_heads WHERE shelf IN shelves AND part_key = ? "
                                        "AND part_key <> 0 AND match_kind NOT IN (2, 10)",
                              key),
              visit);
}

void Records::for_each_on_product(std::string_view product, const VisitHead& visit, std::int64_t most) {
  visit_heads(database_.query("SELECT * FROM private_heads WHERE shelf IN shelves AND product_id = ? LIMIT ?",
                              product, most),
              visit);
}

void Records::for_each_placed_after(FeedKey feed, RunId run, const VisitHead& visit) {
  visit_heads(database_.query(R"(
    SELECT * FROM private_heads WHERE record IN (
      SELECT record FROM heads CROSS JOIN spans USING (span) WHERE record > ? AND record < ? AND run > ?))",
                              records_of(feed), records_of(feed + 1), run),
              visit);
}

RecordNumber Records::last_number(FeedKey feed) {
  return database_
      .find<RecordNumber>("SELECT max(record) FROM heads WHERE record > ? AND record < ?", records_of(feed),
                          records_of(feed + 1))
      .value_or(records_of(feed));
}

std::vector<std::string> Records::ids_after(FeedKey feed, std::string_view id, std::int64_t most) {
  return database_.all<std::string>(
      "SELECT id FROM private_heads WHERE feed = ? AND id > coalesce(?, '') ORDER BY id LIMIT ?", feed, id,
      most);
}

std::vector<std::string> Records::live_ids(FeedKey feed, std::int64_t offset, std::int64_t most) {
  return database_.all<std::string>(
      "SELECT id FROM private_heads WHERE feed = ? AND digest IS NOT NULL ORDER BY id LIMIT ? OFFSET ?", feed,
      most, offset);
}

std::vector<std::string> Records::ids_with_gtin(FeedKey feed, MatchKey gtin) {
  std::array<std::vector<std::string>, 2> by_removal;
  for_each_with_key(gtin, [&](const Head& head) {
    if (head.feed() == feed) {
      by_removal.at(head.digest ? 0 : 1).push_back(head.id);
    }
  });
  std::vector<std::string>& ids = by_removal.at(by_removal[0].empty() ? 1 : 0);
  std::ranges::sort(ids);
  ids.resize(std::min<std::size_t>(ids.size(), 20));
  return ids;
}

std::int64_t Records::count_lingering(FeedKey feed) {
  return database_.count(
      "SELECT count(*) FROM heads INDEXED BY odd_heads WHERE lingers_until IS NOT NULL AND record > ? AND "
      "record < ?",
      records_of(feed), records_of(feed + 1));
}

std::int64_t Records::count_absurd(FeedKey feed) {
  return database_.count(R"(
    SELECT count(*) FROM heads INDEXED BY odd_heads
    WHERE offline <> 0 AND offline & 3 AND lingers_until IS NULL AND record > ? AND record < ?)",
                         records_of(feed), records_of(feed + 1));
}

WithheldOffers Records::withheld_offers(FeedKey feed) {
  WithheldOffers withheld;
  database_
      .query(R"(
    SELECT count(*), max(since) FROM heads INDEXED BY odd_heads CROSS JOIN holds USING (version)
    WHERE offline <> 0 AND record > ? AND record < ?)",
             records_of(feed), records_of(feed + 1))
      .next(withheld.count, withheld.newest);
  return withheld;
}

WithheldOffers Records::misfit_offers(FeedKey feed) {
  WithheldOffers misfits;
  for_each_misfit(feed, [&](const Head& head) {
    misfits = {misfits.count + 1, std::max(misfits.newest, head.trial.until.get() - Trial::length)};
  });
  return misfits;
}

}  // namespace pricefeed
