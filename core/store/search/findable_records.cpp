#include "store/search/findable_records.hpp"

#include "store/sqlite/database.hpp"

namespace pricefeed {

std::vector<VersionRange> FindableRecords::commits_from(Position position) {
  std::vector<VersionRange> ranges;
  Rows rows = database_.query(R"(
      SELECT position, feed, first_version, (SELECT max(version) + 1 FROM versions WHERE version < end_version)
      FROM batches CROSS JOIN feeds USING (feed) WHERE position >= ? AND NOT is_touch AND NOT is_free ORDER BY position)",
                              position);
  for (VersionRange range; rows.next(range.position, range.feed, range.first, range.end);) {
    range.end = std::max(range.first, range.end);
    ranges.push_back(range);
  }
  return ranges;
}

FeedKey FindableRecords::feed_of(VersionId version) {
  return database_
      .find<FeedKey>("SELECT feed FROM batches WHERE first_version <= ? ORDER BY first_version DESC LIMIT 1",
                     version)
      .value_or(0);
}

void FindableRecords::for_each(const VersionRange& range,
                               const std::function<void(VersionId, const Offer&)>& visit) {
  Rows rows = database_.query(R"(
      SELECT v.version, v.id, v.title, v.brand, v.gtin, v.mpn, v.url FROM versions v CROSS JOIN private_heads h ON h.feed = ?1 AND h.id = v.id
      WHERE v.version >= ?2 AND v.version < ?3 AND NOT v.deleted AND v.texts_in IS NULL
        AND (h.version = v.version OR h.digest IS NULL OR v.version = (SELECT texts_in FROM versions WHERE version = h.version)))",
                              range.feed, range.first, range.end);
  VersionId version = 0;
  for (Offer offer;
       rows.next(version, offer.id, offer.title, offer.brand, offer.gtin, offer.mpn, offer.url);) {
    visit(version, offer);
  }
}

std::vector<FeedKey> FindableRecords::feeds_with_unstored() {
  return database_.all<FeedKey>(R"(
      SELECT feed FROM feeds LEFT JOIN verdicts v USING (feed) WHERE name <> 'catalog' AND NOT is_free
        AND (v.checksum IS NOT feeds.checksum OR json_extract(report, '$.outcome') NOT IN ('published', 'unchanged')
          OR json_extract(report, '$.skipped') > 0 OR json_extract(report, '$.filtered') > 0 OR instr(report, '"bad_gtin"')))");
}

}  // namespace pricefeed
