// What the site reads. The views look at the clock themselves, so that sales end and offers expire while
// pricefeed is not running. The site's own SQLite parses them, so they use nothing newer than version 3.25.
//
// SQLite has no lateral join. Where a row needs several rows of a subquery, they are passed through a JSON
// list.

#include "store/sqlite/database.hpp"
#include "store/sqlite/online_offers.hpp"
#include "store/sqlite/schema.hpp"

namespace pricefeed {
namespace {

// clang-format off
#define NOW "(0 + strftime('%s', 'now'))"
#define NEVER "(1 << 40)"
#define ITEM(number) "json_extract(item.value, '$[" #number "]')"

/// As `rank_of`. A rank and an amount are put into one number, so that `min` finds the best amount of the best rank.
#define RANK "(2 * (availability IS 'out_of_stock') + (coalesce(condition, 'new') <> 'new'))"
#define RANK_UNIT "(1 << 53)"

constexpr const char* offers_view = R"sql(
CREATE VIEW published_offers AS
SELECT shop, id, title, brand, gtin, mpn,
  price_e4 / 1e4 AS price, regular_price_e4 / 1e4 AS regular_price, currency, shipping_e4 / 1e4 AS shipping,
  delivery_time, availability, stock, condition, url, image, category, description, extra, product_id,
  CASE WHEN match_kind IN (1, 10) THEN 'gtin' WHEN match_kind IN (7, 11, 12) THEN 'pin' WHEN match_kind = 2 THEN 'mpn'
    WHEN match_kind = 8 THEN 'title' END AS matched_by,
  price_e4, regular_price_e4, shipping_e4, confirmed_at, seller,
  nullif(coalesce(CASE WHEN has_sale_ended THEN prior_after_sale WHEN on_sale THEN prior_in_sale END, prior_price), 0) / 1e4
    AS prior_price
FROM )sql" ONLINE_OFFERS(NOW);

// Most usable records are plainly online, so it looks only at those that linger, are withheld or are blocked.
constexpr const char* shops_view = R"sql(
CREATE VIEW published_shops AS
SELECT name AS shop, coalesce(display_name, name) AS name,
  CASE WHEN confirmed_at + expire_after <= )sql" NOW R"sql( THEN 0 ELSE offers + (
    SELECT coalesce(sum(EXISTS (SELECT 1 FROM )sql" ONLINE_OFFERS(NOW) R"sql( x WHERE x.feed = shop.feed AND x.id = odd.id)
      - (lingers_until IS NULL)), 0)
    FROM (
      SELECT id, lingers_until FROM heads INDEXED BY lingering_heads WHERE feed = shop.feed AND lingers_until IS NOT NULL
      UNION SELECT id, lingers_until FROM heads INDEXED BY withheld_heads WHERE feed = shop.feed AND withheld
      UNION SELECT id, lingers_until FROM market_holds CROSS JOIN heads USING (feed, id, version)
        WHERE feed = shop.feed AND is_open
      UNION SELECT id, lingers_until FROM blocks CROSS JOIN heads USING (feed, id)
        WHERE feed = shop.feed AND digest IS NOT NULL) odd)
  END AS offers,
  confirmed_at
FROM feeds shop WHERE name <> 'catalog' AND confirmed_at IS NOT NULL)sql";

// A product with a category has a stored summary, by which a category is listed in the order of its prices.
// A summary that is out of date is passed over, and the product is worked out from its offers.
constexpr const char* product_views = R"sql(
CREATE VIEW private_products AS
SELECT c.id AS product_id, t.title, t.brand, t.category
FROM heads c CROSS JOIN versions v USING (version) CROSS JOIN versions t ON t.version = coalesce(v.texts_in, v.version)
WHERE c.feed = (SELECT feed FROM feeds WHERE name = 'catalog') AND c.digest IS NOT NULL;

CREATE VIEW moved_products AS SELECT product_id, moved_to FROM product_moves WHERE moved_to IS NOT NULL;

CREATE VIEW private_live_products AS
SELECT product.*, CAST()sql" ITEM(0) " AS TEXT) AS currency, CAST(" ITEM(1) R"sql( AS INTEGER) AS offers,
  CAST()sql" ITEM(2) " / 1e4 AS REAL) AS lowest_price, CAST(" ITEM(3) R"sql( / 1e4 AS REAL) AS lowest_total
FROM private_products product CROSS JOIN json_each((
  SELECT json_group_array(json_array(currency, offers, best % unit, CASE WHEN total / unit = best / unit THEN total % unit END))
  FROM (
    SELECT currency, count(*) AS offers, )sql" RANK_UNIT " AS unit, min(" RANK " * " RANK_UNIT R"sql( + price_e4) AS best,
      min()sql" RANK " * " RANK_UNIT R"sql( + price_e4 + shipping_e4) AS total
    FROM )sql" ONLINE_OFFERS(NOW) R"sql( x WHERE x.product_id = product.product_id GROUP BY currency))) item;

CREATE VIEW private_due_products AS
SELECT h.product_id FROM )sql" HEADS_CHANGED_BY_CLOCK(NOW) R"sql(
  AND h.product_id IS NOT NULL AND (SELECT has_categories FROM site)
UNION SELECT product_id FROM ()sql" TURNED_FEEDS(NOW) R"sql() CROSS JOIN heads USING (feed)
  WHERE +product_id IS NOT NULL AND (SELECT has_categories FROM site);

CREATE VIEW published_products AS
SELECT * FROM product_summaries summary
WHERE product_id NOT IN private_due_products AND NOT EXISTS (SELECT 1 FROM stale_products WHERE product_id = summary.product_id)
UNION ALL SELECT live.* FROM stale_products stale CROSS JOIN private_live_products live ON live.product_id = stale.product_id
WHERE category IS NOT NULL
UNION ALL SELECT live.* FROM private_due_products due CROSS JOIN private_live_products live ON live.product_id = due.product_id
WHERE category IS NOT NULL AND NOT EXISTS (SELECT 1 FROM stale_products WHERE product_id = due.product_id)
UNION ALL SELECT product_id, title, brand, CAST(NULL AS TEXT), currency, offers, lowest_price, lowest_total
FROM private_live_products WHERE category IS NULL)sql";

#define OUTAGES \
  "(SELECT since, until FROM outages WHERE feed = h.feed AND id IN ('', h.id) UNION ALL SELECT h.lingers_until, " NEVER ")"

// `spans` lists [since, until, price, currency, rank, run] as PriceTimeline does. Spans that follow each other at one
// price have the same run. The rank is null where the offer was another article.
constexpr const char* history_views = R"sql(
CREATE VIEW private_price_spans AS
SELECT f.name AS shop, h.feed, h.id, h.product_id, f.history_from, f.confirmed_at + f.expire_after AS expires_at,
  max()sql" NOW R"sql(, f.confirmed_at) AS now, (
  WITH RECURSIVE chain (version, previous, since, until, is_skipped, age, article_since) AS (
    SELECT v.version, v.previous, b.committed_at, )sql" NEVER R"sql(, 0, 0, v.article_since
    FROM versions v)sql" JOIN_BATCH R"sql(WHERE v.version = h.version
    UNION ALL
    SELECT v.version, v.previous, b.committed_at, since, b.is_rolled_back, age + 1,
      chain.article_since
    FROM chain CROSS JOIN versions v ON v.version = chain.previous)sql" JOIN_BATCH R"sql(
  ), moments AS (
    SELECT age, moment.value AS time, max(chain.since, chain.until) AS version_until, currency,
      CASE WHEN version >= coalesce(chain.article_since, 0) THEN )sql" RANK R"sql( END AS rank,
      price, sale_price, deleted OR is_skipped AS deleted, withheld_from, withheld_in_sale,
      sale_price IS NOT NULL AND coalesce(sale_start <= moment.value, 1) AND coalesce(sale_end > moment.value, 1) AS on_sale,
      CASE WHEN (NOT was_online OR hold.since <= moment.value) AND coalesce(lifted_at > moment.value, 1) THEN prices ELSE 0 END
        AS held,
      EXISTS (SELECT 1 FROM )sql" OUTAGES R"sql( o
        WHERE o.since <= moment.value AND moment.value < o.until + (chain.until <= chain.since)) AS is_out
    FROM chain CROSS JOIN versions USING (version)
      LEFT JOIN (SELECT version, since, was_online, lifted_at, prices FROM market_holds) hold USING (version)
      CROSS JOIN json_tree(json_array(chain.since, sale_start, sale_end, hold.since, lifted_at,
        json((SELECT json_group_array(json_array(since, until)) FROM )sql" OUTAGES R"sql()))) moment
    WHERE moment.type = 'integer'
      AND (moment.value = chain.since OR moment.value > chain.since AND moment.value < chain.until)
    GROUP BY age, time
  ), priced AS (
    SELECT age, time, version_until, currency, rank,
      CASE WHEN deleted OR is_out OR held & (1 + on_sale) OR withheld_from AND (on_sale OR withheld_in_sale IS NULL) THEN 0
        WHEN on_sale THEN sale_price ELSE price END AS price
    FROM moments
  ), spans AS (
    SELECT *, CASE WHEN lead(age) OVER later = age THEN lead(time) OVER later ELSE version_until END AS until,
      lag(price || currency) OVER later IS NOT price || currency AS is_new
    FROM priced WINDOW later AS (ORDER BY age DESC, time)
  )
  SELECT json_group_array(json_array(time, until, price, currency, rank, run))
  FROM (SELECT *, sum(is_new) OVER (ORDER BY age DESC, time) AS run FROM spans) WHERE price > 0) AS spans
FROM )sql" COMMITTED_FEEDS R"sql( f JOIN heads h USING (feed)
WHERE f.name <> 'catalog' AND f.confirmed_at IS NOT NULL AND )sql" ON_ANY_SHELF R"sql(;

CREATE VIEW price_history AS
SELECT shop, offer.id AS id, )sql" ITEM(0) " / 1e4 AS price, " ITEM(1) " AS currency, " ITEM(2) " AS valid_from, " ITEM(3) R"sql( AS valid_until
FROM (SELECT shop, id, history_from, expires_at, now, spans FROM private_price_spans) offer CROSS JOIN json_each((
  SELECT json_group_array(json_array(price, currency, max(since, history_from), CASE WHEN until <= now THEN until END))
  FROM (
    SELECT )sql" ITEM(2) " AS price, " ITEM(3) " AS currency, min(" ITEM(0) ") AS since, min(max(" ITEM(1) R"sql(), expires_at) AS until
    FROM json_each(offer.spans) item GROUP BY )sql" ITEM(5) R"sql()
  WHERE since <= now AND since < expires_at AND until > history_from)) item;

CREATE VIEW product_prices_daily AS
SELECT product_id, )sql" ITEM(0) " AS currency, date(86400 * " ITEM(1) R"sql(, 'unixepoch') AS day,
  )sql" ITEM(2) " / 1e4 AS lowest_price, " ITEM(3) R"sql( AS offers
FROM private_products product CROSS JOIN json_each((
  WITH RECURSIVE days (offer, day, last, currency, ranked_price) AS (
    SELECT feed || ' ' || offer.id, )sql" ITEM(0) " / 86400, max(" ITEM(0) ", min(" ITEM(1) R"sql(, expires_at, now + 1) - 1) / 86400,
      )sql" ITEM(3) ", " ITEM(4) " * " RANK_UNIT " + " ITEM(2) R"sql(
    FROM private_price_spans offer CROSS JOIN json_each(offer.spans) item
    WHERE offer.product_id = product.product_id AND )sql" ITEM(4) " IS NOT NULL AND " ITEM(0) R"sql( < min(expires_at, now + 1)
    UNION ALL
    SELECT feed || ' ' || old.id, )sql" ITEM(0) ", " ITEM(1) ", " ITEM(3) ", " ITEM(4) " * " RANK_UNIT " + " ITEM(2) R"sql(
    FROM old_prices old CROSS JOIN json_each(old.days) item WHERE old.product_id = product.product_id
    UNION ALL
    SELECT offer, day + 1, last, currency, ranked_price FROM days WHERE day < last
  )
  SELECT json_group_array(json_array(currency, day, best % )sql" RANK_UNIT R"sql(, offers))
  FROM (SELECT currency, day, min(ranked_price) AS best, count(DISTINCT offer) AS offers FROM days GROUP BY 1, 2))) item)sql";
// clang-format on

}  // namespace

void create_views(Database& database) {
  for (const char* views : {offers_view, shops_view, product_views, history_views}) {
    database.run_script(views);
  }
}

}  // namespace pricefeed
