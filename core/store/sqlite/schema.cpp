#include "store/sqlite/schema.hpp"

#include <fmt/core.h>

#include "store/sqlite/database.hpp"

namespace pricefeed {
namespace {

// Times are seconds since the epoch, and amounts are ten-thousandths. A change here needs its step in
// migrations.cpp.
constexpr const char* tables = R"sql(
CREATE TABLE IF NOT EXISTS site (
  commits INTEGER NOT NULL,  -- counts the commits that changed heads
  catalog INTEGER NOT NULL,  -- counts those that changed product_keys
  last_digest INTEGER,
  brand_aliases TEXT,              -- that product_keys was made with
  epoch INTEGER NOT NULL,          -- new when a backup is restored
  position INTEGER NOT NULL,       -- the last in the change stream
  streamed_until INTEGER NOT NULL, -- what the clock had changed by then is on the stream
  next_version INTEGER NOT NULL DEFAULT 1,  -- the first version id that no batch has reserved
  installation INTEGER NOT NULL DEFAULT 0,  -- unlike the epoch, it outlasts a restore
  has_categories INTEGER NOT NULL DEFAULT 0, -- set once any product has had one
  next_span INTEGER NOT NULL DEFAULT 1,
  has_price_bands INTEGER NOT NULL DEFAULT 0, -- set once there are three shops
  shelf_room INTEGER NOT NULL DEFAULT 0,     -- how many more offers the newest shelf takes
  has_variants INTEGER NOT NULL DEFAULT 0,   -- set once a record has named its family
  has_open_sizes INTEGER NOT NULL DEFAULT 0  -- set once an offer has stated a size where its product has none
);
INSERT INTO site (commits, catalog, epoch, position, streamed_until, installation)
SELECT 0, 0, random() & 0xFFFFFFFFFFFF, 0, 0, random() & 0xFFFFFFFFFFFF WHERE NOT EXISTS (SELECT 1 FROM site);

CREATE TABLE IF NOT EXISTS feeds (
  feed INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  offers INTEGER NOT NULL DEFAULT 0,     -- usable records in the last accepted file
  matched INTEGER NOT NULL DEFAULT 0,    -- of those
  checksum TEXT,                         -- these four describe the last accepted file
  charset TEXT,
  size INTEGER,
  ended_mid_line INTEGER,
  confirmed_at INTEGER,
  changed_at INTEGER,
  expire_after INTEGER NOT NULL DEFAULT 0,
  last_run INTEGER,
  failures INTEGER NOT NULL DEFAULT 0,   -- in a row
  successes INTEGER NOT NULL DEFAULT 0,  -- in a row
  paused INTEGER NOT NULL DEFAULT 0,
  snoozed_until INTEGER,
  polled_at INTEGER,                     -- by the daemon
  retry_after INTEGER NOT NULL DEFAULT 0,
  read_whole_at INTEGER,
  oldest_whole_run INTEGER NOT NULL DEFAULT 0,  -- earlier runs have lost versions to pruning
  horizon INTEGER NOT NULL DEFAULT 0,           -- and so has the change stream up to this position
  is_free INTEGER NOT NULL DEFAULT 0,           -- free-form records, whose JSON is in versions.extra
  streamed_as_expired INTEGER NOT NULL DEFAULT 0,
  fingerprint INTEGER NOT NULL DEFAULT 0,       -- of the settings under which the accepted file gave its offers
  silent_ms INTEGER NOT NULL DEFAULT 0,         -- how long the daemon has since waited for a push in vain
  without_title INTEGER NOT NULL DEFAULT 0,     -- how many of its records lack one
  without_link INTEGER NOT NULL DEFAULT 0,
  sold_out INTEGER NOT NULL DEFAULT 0,
  implausible_below REAL NOT NULL DEFAULT 3,    -- its settings, for when another feed's commit judges its offers
  implausible_above REAL NOT NULL DEFAULT 5,
  told_of_withheld_at INTEGER,                  -- when the shop was last mailed about withheld offers
  reading INTEGER NOT NULL DEFAULT 0,           -- how the accepted file was read
  revision INTEGER NOT NULL DEFAULT 0,          -- site.commits, when its heads last changed
  file_date TEXT,                               -- of the accepted file, if it was chosen as the newest
  display_name TEXT,
  history_from INTEGER NOT NULL DEFAULT 0,      -- versions that were replaced by then may have been pruned
  without_gtin INTEGER NOT NULL DEFAULT 0,
  without_shipping INTEGER NOT NULL DEFAULT 0,
  known_since INTEGER,                          -- its first commit
  unbanded_from INTEGER,                        -- its records from this one on may be missing from price_bands
  moved INTEGER NOT NULL DEFAULT 0              -- the position at which it moved in, or -1 when it has moved out
);
CREATE INDEX IF NOT EXISTS unbanded_feeds ON feeds (unbanded_from) WHERE unbanded_from IS NOT NULL;
CREATE INDEX IF NOT EXISTS paused_feeds ON feeds (name) WHERE paused;

-- What was decided about each feed's newest file, and under which conditions that still holds.
CREATE TABLE IF NOT EXISTS verdicts (
  feed INTEGER PRIMARY KEY,
  checksum TEXT NOT NULL,
  charset TEXT,
  etag TEXT,
  last_modified TEXT,
  fingerprint INTEGER NOT NULL,
  generation INTEGER NOT NULL,
  valid_until INTEGER NOT NULL,
  report TEXT NOT NULL,
  received_at INTEGER NOT NULL DEFAULT 0,  -- when the server last sent the file itself
  sent TEXT                                -- the checksum of what it sent, before unpacking
);

-- Each supplement's last good file. supplements.hpp explains the columns.
CREATE TABLE IF NOT EXISTS supplements (
  feed INTEGER, name TEXT, settings INTEGER NOT NULL, checksum TEXT, charset TEXT, etag TEXT, last_modified TEXT,
  received_at INTEGER NOT NULL, file_date TEXT, records INTEGER NOT NULL, ended_mid_line INTEGER NOT NULL,
  digest INTEGER NOT NULL, changed_at INTEGER NOT NULL, main_checksum TEXT, is_applied INTEGER NOT NULL,
  is_stale INTEGER NOT NULL, failures INTEGER NOT NULL, trouble TEXT, trouble_hint TEXT, sent TEXT,
  PRIMARY KEY (feed, name)
);

-- The names in each feed's last accepted file.
CREATE TABLE IF NOT EXISTS source_fields (feed INTEGER, name TEXT, PRIMARY KEY (feed, name)) WITHOUT ROWID;

-- The topics of the doubts that a feed is online with (kind 0) or that were approved (1), the unread fields and
-- switches' values that have been judged (2), and the build that read it last (3).
-- The topic * stands for all doubts of a shop from format 1.
CREATE TABLE IF NOT EXISTS doubts (feed INTEGER, kind INTEGER, name TEXT, PRIMARY KEY (feed, kind, name)) WITHOUT ROWID;

-- The number of offers that a feed had until it fell.
CREATE TABLE IF NOT EXISTS highs (feed INTEGER NOT NULL, until INTEGER NOT NULL, offers INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS highs_by_feed ON highs (feed);

CREATE TABLE IF NOT EXISTS runs (
  run INTEGER PRIMARY KEY AUTOINCREMENT,
  feed INTEGER NOT NULL,
  time INTEGER NOT NULL,
  outcome TEXT NOT NULL,
  size INTEGER,  -- these two describe the accepted file, for the guards after a rollback
  ended_mid_line INTEGER,
  report TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS runs_by_feed ON runs (feed);

-- The versions that one import wrote. Until it has a position it is only staged, and no head points into it.
CREATE TABLE IF NOT EXISTS batches (
  batch INTEGER PRIMARY KEY AUTOINCREMENT,
  feed INTEGER NOT NULL,
  is_touch INTEGER NOT NULL DEFAULT 0,
  position INTEGER,  -- in the change stream, so the order of commits
  run INTEGER,
  committed_at INTEGER,
  stamp INTEGER,     -- the sender's time, or else that of the commit
  pruned INTEGER NOT NULL DEFAULT 0,  -- how many of its versions have lost their predecessor; -1 for all
  first_version INTEGER,  -- it has reserved the version ids from this one,
  end_version INTEGER,    -- up to but not including this one
  first_span INTEGER,     -- likewise the spans that its commit wrote
  end_span INTEGER
);
CREATE INDEX IF NOT EXISTS batches_by_version ON batches (first_version);
CREATE INDEX IF NOT EXISTS batches_by_feed ON batches (feed, position);
CREATE INDEX IF NOT EXISTS batches_by_position ON batches (position);
CREATE INDEX IF NOT EXISTS unpruned_batches ON batches (feed, position) WHERE pruned >= 0;

-- What a batch without versions of its own puts on the change stream again: a changed match, a sale that ends.
CREATE TABLE IF NOT EXISTS touches (batch INTEGER, version INTEGER, PRIMARY KEY (batch, version)) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS versions (
  version INTEGER PRIMARY KEY,  -- within its batch's range
  previous INTEGER,
  number INTEGER NOT NULL,      -- counts the record's versions from 1
  deleted INTEGER NOT NULL,
  id TEXT NOT NULL,
  texts_in INTEGER,             -- the earlier version whose row has its columns from gtin on
  price INTEGER, regular_price INTEGER, sale_price INTEGER, sale_start INTEGER, sale_end INTEGER,
  currency TEXT, shipping INTEGER, stock INTEGER, availability TEXT, delivery_time TEXT, condition TEXT, seller TEXT,
  gtin TEXT, mpn TEXT, brand TEXT, title TEXT, url TEXT, image TEXT, category TEXT, description TEXT, extra TEXT,
  variant_group TEXT, variant TEXT, content INTEGER, content_unit INTEGER, pack_count INTEGER  -- the last three are a Size
);

-- Why a version is withheld, or was when it was replaced. The columns are those of a Hold.
CREATE TABLE IF NOT EXISTS holds (
  version INTEGER PRIMARY KEY, absurd INTEGER NOT NULL, last_published INTEGER NOT NULL, implausible INTEGER NOT NULL,
  price INTEGER NOT NULL, since INTEGER NOT NULL
);

-- The prices that an operator has called right, by themselves or with the whole of a run.
CREATE TABLE IF NOT EXISTS released_prices (
  feed INTEGER, id TEXT, product_id TEXT, price INTEGER, run INTEGER, PRIMARY KEY (feed, id, product_id, price)
) WITHOUT ROWID;

-- Back-dated records, which never were current, and when a record was last sent again unchanged.
CREATE TABLE IF NOT EXISTS late_versions (
  feed INTEGER, id TEXT, number INTEGER, stamp INTEGER NOT NULL, arrived_at INTEGER NOT NULL, payload TEXT NOT NULL,
  PRIMARY KEY (feed, id, number)
);
CREATE TABLE IF NOT EXISTS reassertions (
  feed INTEGER, id TEXT, stamp INTEGER NOT NULL, arrived_at INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (feed, id)
) WITHOUT ROWID;

-- Each record's number, and what it is matched by and to. The match outlasts a removal. A row without a head is
-- only staged.
CREATE TABLE IF NOT EXISTS records (
  record INTEGER PRIMARY KEY, feed INTEGER NOT NULL, id TEXT NOT NULL, shelf INTEGER NOT NULL,
  match_kind INTEGER NOT NULL, product_id TEXT, gtin TEXT, part_key INTEGER NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS records_by_id ON records (feed, id);

-- These indexes start with the shelf that was the newest when the record came. So new records are written close together,
-- and a look-up asks each shelf. The last leaves out the offers whose product has their part number.
CREATE INDEX IF NOT EXISTS records_by_product ON records (shelf, product_id) WHERE product_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS records_by_gtin ON records (shelf, gtin) WHERE gtin IS NOT NULL;
CREATE INDEX IF NOT EXISTS records_by_part ON records (shelf, part_key) WHERE part_key <> 0 AND match_kind NOT IN (2, 10);
CREATE INDEX IF NOT EXISTS misfit_records ON records (feed) WHERE match_kind > 13;
CREATE TABLE IF NOT EXISTS shelves (shelf INTEGER PRIMARY KEY);
INSERT OR IGNORE INTO shelves VALUES (0);

-- Each record's Standing. It is narrow, because every import scans it and every change rewrites it.
CREATE TABLE IF NOT EXISTS heads (
  record INTEGER PRIMARY KEY, version INTEGER NOT NULL, digest INTEGER, span INTEGER NOT NULL, offline INTEGER NOT NULL,
  lingers_until INTEGER, trial_until INTEGER NOT NULL, is_newly_matched INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS odd_heads ON heads (record) WHERE offline <> 0 OR lingers_until IS NOT NULL;

-- What customers saw. The columns are those of a Span, and `ahead_for` is the record of one that is written ahead.
-- `lowest_age` is the time from `lowest_until` to `since`, which mostly takes no room.
CREATE TABLE IF NOT EXISTS spans (
  span INTEGER PRIMARY KEY, previous INTEGER NOT NULL, since INTEGER NOT NULL, price INTEGER NOT NULL, currency TEXT,
  rank INTEGER NOT NULL, run INTEGER NOT NULL, lowest INTEGER NOT NULL, lowest_age INTEGER,
  knows_prior INTEGER NOT NULL, starts_article INTEGER NOT NULL, is_by_market INTEGER NOT NULL, ahead_for INTEGER
);
CREATE INDEX IF NOT EXISTS spans_ahead ON spans (since) WHERE ahead_for IS NOT NULL;

-- While a rollback stands, the feed's runs between its target and itself are undone.
CREATE TABLE IF NOT EXISTS rollbacks (feed INTEGER, run INTEGER, target INTEGER NOT NULL, stands INTEGER NOT NULL, PRIMARY KEY (feed, run)) WITHOUT ROWID;

-- The spans before `span` count for that product, although their offer has become another article or was pruned.
CREATE TABLE IF NOT EXISTS former_articles (
  span INTEGER PRIMARY KEY, product_id TEXT NOT NULL, feed INTEGER NOT NULL, id TEXT NOT NULL, position INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS former_articles_by_product ON former_articles (product_id);
CREATE INDEX IF NOT EXISTS former_articles_by_offer ON former_articles (feed, id);
CREATE INDEX IF NOT EXISTS former_articles_by_position ON former_articles (feed, position);

-- All of a product's prices on one basis lie between `low` and `high`. price_bands.cpp explains `state`.
CREATE TABLE IF NOT EXISTS price_bands (
  product_id TEXT, basis INTEGER, low INTEGER NOT NULL, high INTEGER NOT NULL, state INTEGER NOT NULL,
  has_suspect INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (product_id, basis)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS wide_price_bands ON price_bands (state, has_suspect) WHERE state > 0;

-- The rows of private_live_products that have a category. They do not count for a product that is listed as stale.
-- On the day `dropped_on`, its lowest price has fallen from `previous_price`.
CREATE TABLE IF NOT EXISTS product_summaries (
  product_id TEXT, title TEXT, brand TEXT, category TEXT, currency TEXT, offers INTEGER, lowest_price REAL, lowest_total REAL,
  own_texts INTEGER, offer_texts INTEGER, content REAL, content_unit TEXT, lowest_unit_price REAL, family_id TEXT, shops INTEGER,
  dropped_on INTEGER, previous_price REAL, PRIMARY KEY (product_id, currency)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS product_summaries_by_category ON product_summaries (category, lowest_price);
CREATE INDEX IF NOT EXISTS product_summaries_by_unit_price ON product_summaries (category, content_unit, lowest_unit_price)
  WHERE content_unit IS NOT NULL;
CREATE INDEX IF NOT EXISTS product_summaries_by_family ON product_summaries (family_id) WHERE family_id IS NOT NULL;
CREATE INDEX IF NOT EXISTS product_summaries_by_drop ON product_summaries (dropped_on, lowest_price / previous_price)
  WHERE dropped_on IS NOT NULL;
CREATE TABLE IF NOT EXISTS stale_products (product_id TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS overrides (
  entry INTEGER PRIMARY KEY,
  feed INTEGER NOT NULL, action TEXT NOT NULL, who TEXT, note TEXT, time INTEGER NOT NULL,
  offer TEXT, detail TEXT, until INTEGER, run INTEGER
);
CREATE INDEX IF NOT EXISTS overrides_by_feed ON overrides (feed);
CREATE TABLE IF NOT EXISTS blocks (feed INTEGER, id TEXT, PRIMARY KEY (feed, id)) WITHOUT ROWID;

-- `size` is what the product states, in words.
CREATE TABLE IF NOT EXISTS product_keys (key INTEGER, product_id TEXT, size TEXT, PRIMARY KEY (key, product_id)) WITHOUT ROWID;

-- Pins and forbidden matches, with what the offer was at the time. A pin for a GTIN is under the catalogue's feed.
CREATE TABLE IF NOT EXISTS decisions (
  feed INTEGER, id TEXT, product_id TEXT, is_pin INTEGER NOT NULL, who TEXT, note TEXT, time INTEGER NOT NULL,
  brand TEXT, title TEXT, mpn TEXT, gtin_key INTEGER NOT NULL, part_key INTEGER NOT NULL,
  lapse TEXT,  -- why a pin no longer holds
  is_bulk INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (feed, id, product_id)
);
CREATE INDEX IF NOT EXISTS decisions_by_product ON decisions (product_id);

-- The products that were made here, which are records of the catalogue's feed. `origin` is a MadeProduct::Origin.
CREATE TABLE IF NOT EXISTS made_products (
  product_id TEXT PRIMARY KEY, key INTEGER NOT NULL, origin INTEGER NOT NULL, is_live INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS made_products_by_key ON made_products (key);

-- What the operator has set for a made product. NULL follows the shops.
CREATE TABLE IF NOT EXISTS product_edits (product_id TEXT PRIMARY KEY, title TEXT, brand TEXT, category TEXT, image TEXT);

-- The grouped products that an offer has left since they were last looked at, and the product that it went to.
CREATE TABLE IF NOT EXISTS deserted_products (product_id TEXT PRIMARY KEY, heir TEXT) WITHOUT ROWID;

-- The matched offers that name a family, as `shop/variant_group`, and the families that they make of the products.
CREATE TABLE IF NOT EXISTS variant_links (record INTEGER PRIMARY KEY, shops_family TEXT NOT NULL, product_id TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS variant_links_by_family ON variant_links (shops_family, product_id);
CREATE INDEX IF NOT EXISTS variant_links_by_product ON variant_links (product_id, shops_family);
CREATE TABLE IF NOT EXISTS families (product_id TEXT PRIMARY KEY, family_id TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS families_by_id ON families (family_id);

-- Where the offers of a made product have gone. `moved_to` is NULL when that holds no longer.
CREATE TABLE IF NOT EXISTS product_moves (product_id TEXT PRIMARY KEY, moved_to TEXT, position INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS product_moves_by_target ON product_moves (moved_to);
CREATE INDEX IF NOT EXISTS product_moves_by_position ON product_moves (position);

-- How far in the change stream each kind of follow-up work has come for a feed, and under which settings.
CREATE TABLE IF NOT EXISTS bookmarks (
  work INTEGER, feed INTEGER, stamp INTEGER NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (work, feed)
) WITHOUT ROWID;

-- The offers, brands and categories that the operator has taken out of the review.
CREATE TABLE IF NOT EXISTS ignores (
  feed INTEGER, scope INTEGER, value TEXT, written TEXT, who TEXT, note TEXT, time INTEGER NOT NULL,
  PRIMARY KEY (feed, scope, value)
) WITHOUT ROWID;

-- The unmatched offers, as they were last ranked. `promise` is NULL until the first time. `due` is 0, or a number that
-- differs with each request to rank the offer. An index repeats the column of its condition, or SQLite would read the
-- table for it.
CREATE TABLE IF NOT EXISTS review_queue (
  feed INTEGER, id TEXT, shop TEXT NOT NULL, due INTEGER NOT NULL, is_ignored INTEGER NOT NULL, promise REAL, article INTEGER,
  gtin_key INTEGER, brand TEXT, category TEXT, suggestions TEXT, PRIMARY KEY (feed, id)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS review_queue_due ON review_queue (feed, promise, due) WHERE due;
CREATE INDEX IF NOT EXISTS review_queue_ignored ON review_queue (feed, is_ignored) WHERE is_ignored;
CREATE INDEX IF NOT EXISTS review_queue_by_promise ON review_queue (promise DESC, shop, id, article, is_ignored) WHERE NOT is_ignored;
CREATE INDEX IF NOT EXISTS review_queue_by_article ON review_queue (article) WHERE NOT is_ignored;
CREATE INDEX IF NOT EXISTS review_queue_by_gtin ON review_queue (gtin_key, is_ignored) WHERE gtin_key <> 0;

-- What the console has set, by the entry in `overrides`. `toml` is NULL where an entry ends the edit of its key.
-- For an address, which may hold a key, it is an @ and the name of a private file.
CREATE TABLE IF NOT EXISTS shop_edits (feed INTEGER, entry INTEGER, key TEXT, toml TEXT, PRIMARY KEY (feed, entry, key)) WITHOUT ROWID;

-- The times in which a feed's imports were not accepted, or an alert about something else was open.
CREATE TABLE IF NOT EXISTS incidents (
  feed INTEGER NOT NULL, is_alert INTEGER NOT NULL, code TEXT NOT NULL, message TEXT, since INTEGER NOT NULL, until INTEGER
);
CREATE INDEX IF NOT EXISTS incidents_by_feed ON incidents (feed, until);

CREATE TABLE IF NOT EXISTS sinks (
  name TEXT PRIMARY KEY, destination INTEGER NOT NULL, cursor TEXT, failing_since INTEGER, failure TEXT
);

CREATE TABLE IF NOT EXISTS alerts (
  shop TEXT, code TEXT NOT NULL, message TEXT, opened_at INTEGER NOT NULL, thread TEXT, shop_thread TEXT
);

CREATE TABLE IF NOT EXISTS outbox (
  parcel INTEGER PRIMARY KEY AUTOINCREMENT,
  channel INTEGER NOT NULL, label TEXT, recipients TEXT, content TEXT NOT NULL, created_at INTEGER NOT NULL
);
)sql";

}  // namespace

std::int64_t format_of(Database& database) {
  return database.find<std::int64_t>("PRAGMA user_version").value();
}

void create_missing_tables(Database& database) {
  database.run_script(tables);
}

void bring_up_to_date(Database& database, const std::function<void()>& complete) {
  // An upgrade sorts more than fits in memory.
  database.run_script("PRAGMA synchronous = FULL; PRAGMA temp_store = FILE; BEGIN IMMEDIATE");
  if (const std::int64_t from = format_of(database); from == 0) {
    create_missing_tables(database);
  } else {
    for (const std::string& view :
         database.all<std::string>("SELECT name FROM sqlite_master WHERE type = 'view'")) {
      database.run_script(("DROP VIEW " + view).c_str());
    }
    migrate(database, from);
  }
  create_views(database);
  complete();
  database.run_script(
      fmt::format("PRAGMA user_version = {}; COMMIT; PRAGMA temp_store = MEMORY", format_version).c_str());
}

}  // namespace pricefeed
