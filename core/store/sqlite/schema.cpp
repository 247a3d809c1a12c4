#include "store/sqlite/schema.hpp"

#include <fmt/core.h>

#include "store/sqlite/database.hpp"
#include "store/sqlite/online_offers.hpp"

namespace pricefeed {
namespace {

// Times are seconds since the epoch, and amounts are ten-thousandths. A change here needs its step in
// migrations.cpp.
constexpr const char* tables = R"sql(
CREATE TABLE site (
  commits INTEGER NOT NULL,  -- counts the commits that changed heads
  catalog INTEGER NOT NULL,  -- counts those that changed product_keys
  last_digest INTEGER,
  brand_aliases TEXT,              -- that product_keys was made with
  epoch INTEGER NOT NULL,          -- new when a backup is restored
  position INTEGER NOT NULL,       -- the last in the change stream
  streamed_until INTEGER NOT NULL, -- what the clock had changed by then is on the stream
  next_version INTEGER NOT NULL DEFAULT 1,  -- the first version id that no batch has reserved
  installation INTEGER NOT NULL DEFAULT 0,  -- unlike the epoch, it outlasts a restore
  has_categories INTEGER NOT NULL DEFAULT 0 -- set once any product has had one
);
INSERT INTO site VALUES (0, 0, NULL, NULL, random() & 0xFFFFFFFFFFFF, 0, 0, 1, random() & 0xFFFFFFFFFFFF, 0);

CREATE TABLE feeds (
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
  reading INTEGER NOT NULL DEFAULT 0,           -- under which its heads' source_hash holds
  revision INTEGER NOT NULL DEFAULT 0,          -- site.commits, when its heads last changed
  shelf INTEGER,                                -- NULL until its first heads are committed
  file_date TEXT,                               -- of the accepted file, if it was chosen as the newest
  display_name TEXT,
  history_from INTEGER NOT NULL DEFAULT 0,      -- versions that were replaced by then may have been pruned
  without_gtin INTEGER NOT NULL DEFAULT 0,
  without_shipping INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX paused_feeds ON feeds (name) WHERE paused;

-- What was decided about each feed's newest file, and under which conditions that still holds.
CREATE TABLE verdicts (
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
CREATE TABLE supplements (
  feed INTEGER, name TEXT, settings INTEGER NOT NULL, checksum TEXT, charset TEXT, etag TEXT, last_modified TEXT,
  received_at INTEGER NOT NULL, file_date TEXT, records INTEGER NOT NULL, ended_mid_line INTEGER NOT NULL,
  digest INTEGER NOT NULL, changed_at INTEGER NOT NULL, main_checksum TEXT, is_applied INTEGER NOT NULL,
  is_stale INTEGER NOT NULL, failures INTEGER NOT NULL, trouble TEXT, trouble_hint TEXT, sent TEXT,
  PRIMARY KEY (feed, name)
);

-- The names in each feed's last accepted file.
CREATE TABLE source_fields (feed INTEGER, name TEXT, PRIMARY KEY (feed, name)) WITHOUT ROWID;

-- The topics of the doubts that a feed is online with (kind 0) or that were approved (1), the unread fields and
-- switches' values that have been judged (2), and the build that read it last (3).
-- The topic * stands for all doubts of a shop from format 1.
CREATE TABLE doubts (feed INTEGER, kind INTEGER, name TEXT, PRIMARY KEY (feed, kind, name)) WITHOUT ROWID;

-- The number of offers that a feed had until it fell.
CREATE TABLE highs (feed INTEGER NOT NULL, until INTEGER NOT NULL, offers INTEGER NOT NULL);
CREATE INDEX highs_by_feed ON highs (feed);

CREATE TABLE runs (
  run INTEGER PRIMARY KEY AUTOINCREMENT,
  feed INTEGER NOT NULL,
  time INTEGER NOT NULL,
  outcome TEXT NOT NULL,
  size INTEGER,  -- these two describe the accepted file, for the guards after a rollback
  ended_mid_line INTEGER,
  report TEXT NOT NULL
);
CREATE INDEX runs_by_feed ON runs (feed);

-- The versions that one import wrote. Until it has a position it is only staged, and no head points into it.
CREATE TABLE batches (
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
  is_rolled_back INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX batches_by_version ON batches (first_version);
CREATE INDEX batches_by_feed ON batches (feed, position);
CREATE INDEX batches_by_position ON batches (position);
CREATE INDEX unpruned_batches ON batches (feed, position) WHERE pruned >= 0;

-- What a batch without versions of its own puts on the change stream again: a changed match, a sale that ends.
CREATE TABLE touches (batch INTEGER, version INTEGER, PRIMARY KEY (batch, version)) WITHOUT ROWID;

CREATE TABLE versions (
  version INTEGER PRIMARY KEY,  -- within its batch's range
  previous INTEGER,
  number INTEGER NOT NULL,      -- counts the record's versions from 1
  deleted INTEGER NOT NULL,
  withheld_from INTEGER,        -- the last published price, when this one is too far from it
  id TEXT NOT NULL,
  price INTEGER, regular_price INTEGER, sale_price INTEGER, sale_start INTEGER, sale_end INTEGER,
  currency TEXT, shipping INTEGER, stock INTEGER, availability TEXT, delivery_time TEXT, condition TEXT,
  gtin TEXT, mpn TEXT, brand TEXT, title TEXT, url TEXT, image TEXT, category TEXT, description TEXT, extra TEXT,
  withheld_in_sale INTEGER,     -- set when only its sale price is too low
  texts_in INTEGER,             -- the earlier version whose row has its columns from gtin to extra
  seller TEXT,
  prior_price INTEGER,          -- these four are PriorPrices
  prior_in_sale INTEGER,
  prior_after_sale INTEGER,
  prior_last_seen INTEGER,
  article_since INTEGER
);
CREATE INDEX new_articles ON versions (version) WHERE article_since = version;
CREATE INDEX sale_starts ON versions (sale_start) WHERE sale_start IS NOT NULL;
CREATE INDEX sale_ends ON versions (sale_end) WHERE sale_end IS NOT NULL;

-- The versions that the other shops' prices keep or kept offline. A hold is open until it is lifted or its version
-- is replaced. `prices` has a bit for the plain price (1) and one for the sale price (2).
CREATE TABLE market_holds (
  version INTEGER PRIMARY KEY, feed INTEGER NOT NULL, id TEXT NOT NULL, product_id TEXT NOT NULL,
  prices INTEGER NOT NULL, price INTEGER NOT NULL, since INTEGER NOT NULL, was_online INTEGER NOT NULL,
  lifted_at INTEGER, is_open INTEGER NOT NULL
);
CREATE INDEX market_holds_by_offer ON market_holds (feed, id) WHERE is_open;
CREATE INDEX market_holds_by_product ON market_holds (product_id) WHERE is_open;

-- The prices that an operator has called right, by themselves or with the whole of a run.
CREATE TABLE released_prices (
  feed INTEGER, id TEXT, product_id TEXT, price INTEGER, run INTEGER, PRIMARY KEY (feed, id, product_id, price)
) WITHOUT ROWID;

-- Back-dated records, which never were current, and when a record was last sent again unchanged.
CREATE TABLE late_versions (
  feed INTEGER, id TEXT, number INTEGER, stamp INTEGER NOT NULL, arrived_at INTEGER NOT NULL, payload TEXT NOT NULL,
  PRIMARY KEY (feed, id, number)
);
CREATE TABLE reassertions (
  feed INTEGER, id TEXT, stamp INTEGER NOT NULL, arrived_at INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (feed, id)
) WITHOUT ROWID;

-- Each record's current version. Narrow, because every import scans it.
CREATE TABLE heads (
  feed INTEGER NOT NULL,
  id TEXT NOT NULL,
  version INTEGER NOT NULL,
  digest INTEGER,                -- of the values; NULL once the record is removed
  source_hash INTEGER NOT NULL,  -- of bytes that give exactly these values under the feed's reading, or 0
  lingers_until INTEGER,         -- set while the feed's price for it cannot be read
  withheld INTEGER NOT NULL,
  match_kind INTEGER NOT NULL,
  product_id TEXT,
  gtin_key INTEGER NOT NULL,     -- the match and the keys outlast a removal
  part_key INTEGER NOT NULL,
  gtin_digits INTEGER,           -- how many the shop writes, so with its leading zeros
  shelf INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (feed, id)
) WITHOUT ROWID;
CREATE INDEX lingering_heads ON heads (feed, lingers_until) WHERE lingers_until IS NOT NULL;
CREATE INDEX withheld_heads ON heads (feed) WHERE withheld;

-- The indexes by product and by code start with the shelf, which some feeds share. So a commit writes only its
-- own shelf's part of them, and a look-up asks each shelf.
CREATE TABLE shelves (shelf INTEGER PRIMARY KEY);
INSERT INTO shelves VALUES (0);

-- When an offer was offline whatever its version. An empty id stands for the whole shop.
CREATE TABLE outages (feed INTEGER NOT NULL, id TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL);
CREATE INDEX outages_by_offer ON outages (feed, id);

-- What pruned versions leave for the daily prices: a JSON list of [first day, last day, price, currency, rank].
CREATE TABLE old_prices (product_id TEXT, feed INTEGER, id TEXT, days TEXT NOT NULL, PRIMARY KEY (product_id, feed, id)) WITHOUT ROWID;
CREATE INDEX old_prices_by_offer ON old_prices (feed, id);

-- The rows of published_products that have a category. They do not count for a product that is listed as stale.
CREATE TABLE product_summaries (
  product_id TEXT, title TEXT, brand TEXT, category TEXT, currency TEXT, offers INTEGER, lowest_price REAL, lowest_total REAL,
  PRIMARY KEY (product_id, currency)
) WITHOUT ROWID;
CREATE INDEX product_summaries_by_category ON product_summaries (category, lowest_price);
CREATE TABLE stale_products (product_id TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE overrides (
  entry INTEGER PRIMARY KEY,
  feed INTEGER NOT NULL, action TEXT NOT NULL, who TEXT, note TEXT, time INTEGER NOT NULL,
  offer TEXT, detail TEXT, until INTEGER, run INTEGER,
  position INTEGER NOT NULL DEFAULT 0  -- the change stream's last at the time
);
CREATE INDEX block_overrides ON overrides (feed, offer) WHERE action IN ('block', 'unblock');
CREATE INDEX overrides_by_feed ON overrides (feed);
CREATE TABLE blocks (feed INTEGER, id TEXT, PRIMARY KEY (feed, id)) WITHOUT ROWID;

CREATE TABLE product_keys (key INTEGER, product_id TEXT, PRIMARY KEY (key, product_id)) WITHOUT ROWID;

-- Pins and forbidden matches, with what the offer was at the time. A pin for a GTIN is under the catalogue's feed.
CREATE TABLE decisions (
  feed INTEGER, id TEXT, product_id TEXT, is_pin INTEGER NOT NULL, who TEXT, note TEXT, time INTEGER NOT NULL,
  brand TEXT, title TEXT, mpn TEXT, gtin_key INTEGER NOT NULL, part_key INTEGER NOT NULL,
  lapse TEXT,  -- why a pin no longer holds
  is_bulk INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (feed, id, product_id)
);
CREATE INDEX decisions_by_product ON decisions (product_id);

-- The decisions that an offer's last one has replaced, for undoing it.
CREATE TABLE replaced_decisions (
  feed INTEGER, id TEXT, product_id TEXT, is_pin INTEGER NOT NULL, who TEXT, note TEXT, time INTEGER NOT NULL,
  brand TEXT, title TEXT, mpn TEXT, gtin_key INTEGER NOT NULL, part_key INTEGER NOT NULL, lapse TEXT,
  is_bulk INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (feed, id, product_id)
);

-- The products that were made here, which are records of the catalogue's feed. `origin` is a MadeProduct::Origin.
CREATE TABLE made_products (
  product_id TEXT PRIMARY KEY, key INTEGER NOT NULL, origin INTEGER NOT NULL, is_live INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX made_products_by_key ON made_products (key);

-- Where the offers of a made product have gone. `moved_to` is NULL when that holds no longer.
CREATE TABLE product_moves (product_id TEXT PRIMARY KEY, moved_to TEXT, position INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX product_moves_by_target ON product_moves (moved_to);
CREATE INDEX product_moves_by_position ON product_moves (position);

-- How far in the change stream each kind of follow-up work has come for a feed, and under which settings.
CREATE TABLE bookmarks (
  work INTEGER, feed INTEGER, stamp INTEGER NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (work, feed)
) WITHOUT ROWID;

-- The offers, brands and categories that the operator has taken out of the review.
CREATE TABLE ignores (
  feed INTEGER, scope INTEGER, value TEXT, written TEXT, who TEXT, note TEXT, time INTEGER NOT NULL,
  PRIMARY KEY (feed, scope, value)
) WITHOUT ROWID;

-- A large site's unmatched offers, as the daemon has ranked them. `promise` is NULL until the first time. An index
-- repeats the column of its condition, or SQLite would read the table for it.
CREATE TABLE review_queue (
  feed INTEGER, id TEXT, is_due INTEGER NOT NULL, is_ignored INTEGER NOT NULL, promise REAL, article INTEGER,
  gtin_key INTEGER, brand TEXT, category TEXT, suggestions TEXT, PRIMARY KEY (feed, id)
) WITHOUT ROWID;
CREATE INDEX review_queue_due ON review_queue (feed, promise, is_due) WHERE is_due;
CREATE INDEX review_queue_ignored ON review_queue (feed, is_ignored) WHERE is_ignored;
CREATE INDEX review_queue_by_promise ON review_queue (promise DESC, article, is_ignored) WHERE NOT is_ignored;
CREATE INDEX review_queue_by_article ON review_queue (article) WHERE NOT is_ignored;
CREATE INDEX review_queue_by_gtin ON review_queue (gtin_key, is_ignored) WHERE gtin_key <> 0;

-- What the console has set, by the entry in `overrides`. `toml` is NULL where an entry ends the edit of its key.
CREATE TABLE shop_edits (feed INTEGER, entry INTEGER, key TEXT, toml TEXT, PRIMARY KEY (feed, entry, key)) WITHOUT ROWID;

-- The times in which a feed's imports were not accepted, or an alert about something else was open.
CREATE TABLE incidents (
  feed INTEGER NOT NULL, is_alert INTEGER NOT NULL, code TEXT NOT NULL, message TEXT, since INTEGER NOT NULL, until INTEGER
);
CREATE INDEX incidents_by_feed ON incidents (feed, until);

CREATE TABLE sinks (
  name TEXT PRIMARY KEY, destination INTEGER NOT NULL, cursor TEXT, failing_since INTEGER, failure TEXT
);

CREATE TABLE alerts (
  shop TEXT, code TEXT NOT NULL, message TEXT, opened_at INTEGER NOT NULL, thread TEXT, shop_thread TEXT
);

CREATE TABLE outbox (
  parcel INTEGER PRIMARY KEY AUTOINCREMENT,
  channel INTEGER NOT NULL, label TEXT, recipients TEXT, content TEXT NOT NULL, created_at INTEGER NOT NULL
);
)sql";

}  // namespace

std::int64_t format_of(Database& database) {
  return database.find<std::int64_t>("PRAGMA user_version").value();
}

void bring_up_to_date(Database& database, const std::function<void()>& complete) {
  database.run_script("PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
  if (const std::int64_t from = format_of(database); from == 0) {
    database.run_script(tables);

  } else {
    database.run_script("DROP VIEW published_offers");
    migrate(database, from);
  }
  database.run_script(create_shelf_indexes);
  create_views(database);
  complete();
  database.run_script(fmt::format("PRAGMA user_version = {}; COMMIT", format_version).c_str());
}

}  // namespace pricefeed
