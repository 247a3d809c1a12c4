#include <array>
#include <span>

#include <fmt/core.h>

#include "store/sqlite/database.hpp"
#include "store/sqlite/schema.hpp"

namespace pricefeed {
namespace {

// A step describes the past, so it uses no constant, wording or query of the program's own. Only the tables
// that a format lacks are made as they are today.

constexpr const char* columns_of_2 = R"sql(
ALTER TABLE site ADD COLUMN next_version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE site ADD COLUMN installation INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN has_categories INTEGER NOT NULL DEFAULT 0;
ALTER TABLE feeds ADD COLUMN fingerprint INTEGER NOT NULL DEFAULT 0;
ALTER TABLE feeds ADD COLUMN silent_ms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE feeds ADD COLUMN without_title INTEGER NOT NULL DEFAULT 0;
ALTER TABLE feeds ADD COLUMN without_link INTEGER NOT NULL DEFAULT 0;
ALTER TABLE feeds ADD COLUMN sold_out INTEGER NOT NULL DEFAULT 0;
ALTER TABLE feeds ADD COLUMN implausible_below REAL NOT NULL DEFAULT 3;
ALTER TABLE feeds ADD COLUMN implausible_above REAL NOT NULL DEFAULT 5;
ALTER TABLE feeds ADD COLUMN told_of_withheld_at INTEGER;
ALTER TABLE feeds ADD COLUMN reading INTEGER NOT NULL DEFAULT 0;
ALTER TABLE feeds ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE feeds ADD COLUMN shelf INTEGER;
ALTER TABLE feeds ADD COLUMN file_date TEXT;
ALTER TABLE feeds ADD COLUMN display_name TEXT;
ALTER TABLE feeds ADD COLUMN history_from INTEGER NOT NULL DEFAULT 0;
ALTER TABLE heads ADD COLUMN gtin_digits INTEGER;
ALTER TABLE heads ADD COLUMN shelf INTEGER NOT NULL DEFAULT 0;
ALTER TABLE verdicts ADD COLUMN received_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE verdicts ADD COLUMN sent TEXT;
ALTER TABLE batches ADD COLUMN first_version INTEGER;
ALTER TABLE batches ADD COLUMN end_version INTEGER;
ALTER TABLE batches ADD COLUMN is_rolled_back INTEGER NOT NULL DEFAULT 0;
ALTER TABLE versions ADD COLUMN withheld_in_sale INTEGER;
ALTER TABLE versions ADD COLUMN texts_in INTEGER;
ALTER TABLE versions ADD COLUMN seller TEXT;
ALTER TABLE versions ADD COLUMN prior_price INTEGER;
ALTER TABLE versions ADD COLUMN prior_in_sale INTEGER;
ALTER TABLE versions ADD COLUMN prior_after_sale INTEGER;
ALTER TABLE versions ADD COLUMN prior_last_seen INTEGER;
ALTER TABLE versions ADD COLUMN article_since INTEGER;
ALTER TABLE decisions ADD COLUMN is_bulk INTEGER NOT NULL DEFAULT 0;
ALTER TABLE reassertions ADD COLUMN arrived_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE overrides ADD COLUMN position INTEGER NOT NULL DEFAULT 0;

CREATE TABLE market_holds (
  version INTEGER PRIMARY KEY, feed INTEGER NOT NULL, id TEXT NOT NULL, product_id TEXT NOT NULL,
  prices INTEGER NOT NULL, price INTEGER NOT NULL, since INTEGER NOT NULL, was_online INTEGER NOT NULL,
  lifted_at INTEGER, is_open INTEGER NOT NULL
);
CREATE TABLE outages (feed INTEGER NOT NULL, id TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL);
CREATE INDEX outages_by_offer ON outages (feed, id);
CREATE TABLE old_prices (product_id TEXT, feed INTEGER, id TEXT, days TEXT NOT NULL, PRIMARY KEY (product_id, feed, id)) WITHOUT ROWID;
ALTER TABLE feeds DROP COLUMN titles_stamp;
ALTER TABLE feeds ADD COLUMN without_gtin INTEGER NOT NULL DEFAULT 0;
ALTER TABLE feeds ADD COLUMN without_shipping INTEGER NOT NULL DEFAULT 0;
UPDATE feeds SET (without_title, without_link, sold_out, without_gtin, without_shipping) = (
  SELECT count(*) FILTER (WHERE coalesce(title, '') = ''), count(*) FILTER (WHERE coalesce(url, '') = ''),
    count(*) FILTER (WHERE availability = 'out_of_stock'), count(*) FILTER (WHERE coalesce(gtin, '') = ''),
    count(*) FILTER (WHERE shipping IS NULL)
  FROM heads JOIN versions USING (version) WHERE heads.feed = feeds.feed AND digest IS NOT NULL)
WHERE NOT is_free;

-- The shops fill shelves of about a sixteenth of the site each.
DROP INDEX heads_by_product;
UPDATE feeds SET shelf = before / max(100000, total / 16) FROM (
  SELECT feed AS shop, sum(offers) OVER (ORDER BY feed) - offers AS before, sum(offers) OVER () AS total
  FROM feeds WHERE name <> 'catalog' AND NOT is_free) WHERE feed = shop;
UPDATE heads SET shelf = (SELECT shelf FROM feeds WHERE feeds.feed = heads.feed),
  gtin_digits = iif(gtin_key = 0, NULL, coalesce((SELECT length(gtin) FROM versions v WHERE v.version = heads.version), 14))
  WHERE feed IN (SELECT feed FROM feeds WHERE shelf IS NOT NULL);
UPDATE feeds SET shelf = 0 WHERE shelf IS NULL;

-- A rollback's detail is "to run 17".
UPDATE batches SET is_rolled_back = 1 WHERE batch IN (
  SELECT batch FROM overrides o JOIN batches b USING (feed)
  WHERE action = 'rollback' AND b.run > 0 + substr(detail, 8) AND b.run < o.run);

INSERT INTO outages SELECT feed, offer, time, until FROM (
  SELECT *, coalesce(lead(time) OVER (PARTITION BY feed, offer ORDER BY entry), 1 << 40) AS until FROM (
    SELECT entry, feed, offer, time, action FROM overrides WHERE action IN ('block', 'unblock')))
WHERE action = 'block';

-- A position is the commit's time in microseconds.
UPDATE overrides SET position = min((time + 1) * 1000000 - 1, (SELECT position FROM site));

-- The last digest shows until when the daemon took pushes.
UPDATE feeds SET silent_ms = 1000 * max(0, coalesce((SELECT last_digest FROM site) - confirmed_at, 0))
WHERE checksum = 'pushed';
)sql";

// For the tables that format 1 lacks, once they have been made.
constexpr const char* rows_after_1 = R"sql(
INSERT INTO bookmarks SELECT 0, feed, 0, 0 FROM feeds WHERE feed IN (SELECT feed FROM records WHERE match_kind = 8);
INSERT INTO doubts SELECT feed, 0, '*' FROM feeds WHERE offers > 0;
INSERT INTO incidents SELECT feed, 0, json_extract(report, '$.reasons[0].code'), json_extract(report, '$.reasons[0].message'), time,
    (SELECT time FROM runs WHERE feed = first.feed AND run > first.run AND outcome IN ('published', 'unchanged') ORDER BY run)
  FROM (SELECT *, lag(outcome, 1, 'published') OVER (PARTITION BY feed ORDER BY run) AS earlier FROM runs) first
  WHERE earlier IN ('published', 'unchanged') AND outcome NOT IN ('published', 'unchanged')
    AND json_array_length(report, '$.reasons') > 0;
INSERT INTO stale_products SELECT h.id FROM feeds JOIN (records JOIN heads USING (record)) h USING (feed) JOIN versions USING (version)
WHERE name = 'catalog' AND category IS NOT NULL;
UPDATE site SET installation = random() & 0xFFFFFFFFFFFF, has_categories = EXISTS (SELECT 1 FROM stale_products);
INSERT OR IGNORE INTO shelves SELECT shelf FROM records;
)sql";

// In format 1, a version's id has its batch in the upper 32 bits.
constexpr const char* keep_version_ids = R"sql(
UPDATE batches SET first_version = batch << 32, end_version = (batch + 1) << 32 WHERE NOT is_touch;
)sql";

// For a database that has used up much of the ids, or has overflowed into negative ones. The new ids are
// below 2^32, so they meet no old one. Cursors name versions, so they have to start again.
constexpr const char* renumber_versions = R"sql(
UPDATE batches SET first_version = 1 + total - size, end_version = 1 + total
FROM (SELECT number, size, sum(size) OVER (ORDER BY number) AS total
      FROM (SELECT (version >> 32) & 0xFFFFFFFF AS number, max(version & 0xFFFFFFFF) + 1 AS size
            FROM versions GROUP BY 1))
WHERE batch = number;
UPDATE versions SET previous = NULL WHERE previous NOT IN (SELECT version FROM versions);
UPDATE versions SET
  version = (version & 0xFFFFFFFF) + (SELECT first_version FROM batches WHERE batch = (version >> 32) & 0xFFFFFFFF),
  previous = (previous & 0xFFFFFFFF) + (SELECT first_version FROM batches WHERE batch = (previous >> 32) & 0xFFFFFFFF);
UPDATE heads SET
  version = (version & 0xFFFFFFFF) + (SELECT first_version FROM batches WHERE batch = (version >> 32) & 0xFFFFFFFF);
DELETE FROM touches;
UPDATE site SET epoch = random() & 0xFFFFFFFFFFFF;
)sql";

/// Format 1 stored each of these as the end of a reason's message.
void part_hints_from_messages(Database& database) {
  constexpr std::array hints{
      "If the change is meant, approve it.",
      "If they are right, approve it: what is accepted as unmatched is not asked about again.",
      "Approving it takes all the shop''s offers offline.",
      "Set a new name under [fields], or approve the change.",
      "If the feed really is that large, raise max_size under [download].",
      "Or set its real encoding under [feed].",
      R"(Or set its encoding under [feed], such as encoding = \"windows-1252\".)",
      R"(For a file without quoting, set quote = \"\" under [feed].)",
      R"(If it has another name, set that under [fields], as in price = \"cost\".)",
      "Set preset under [feed].",
      R"(Or set decimal_mark = \",\" or \".\" under [feed].)",
      "Or raise stall_timeout or timeout under [download].",
  };
  std::string parted = "report";
  for (const char* hint : hints) {
    parted = fmt::format(R"(replace({0}, ' {1}"', '","hint":"{1}"'))", parted, hint);
  }
  for (const char* table : {"runs", "verdicts"}) {
    database.run_script(
        fmt::format(R"(UPDATE {} SET report = {} WHERE instr(report, '"message":'))", table, parted).c_str());
  }
}

void from_1_to_2(Database& database) {
  database.run_script(columns_of_2);
  const bool has_room = database.find<int>("SELECT 1 FROM batches WHERE batch >= 1 << 30") != 1;
  database.run_script(has_room ? keep_version_ids : renumber_versions);
  database.run_script(R"(
        UPDATE site SET next_version = coalesce((SELECT max(end_version) FROM batches), 1))");
  part_hints_from_messages(database);
}

}  // namespace

void migrate(Database& database, std::int64_t from) {
  if (from < 2) {
    from_1_to_2(database);
  }
  migrate_to_3(database, from >= 2);
  if (from < 2) {
    database.run_script(rows_after_1);
  }
}

}  // namespace pricefeed
