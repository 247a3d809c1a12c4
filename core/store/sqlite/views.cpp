#include <string>

#include <fmt/format.h>

#include "store/sqlite/database.hpp"
#include "store/sqlite/schema.hpp"

namespace pricefeed {

// What the site reads. The views look at the clock themselves, so that sales end and offers expire while
// pricefeed is not running. The site's own SQLite runs them, so they use only what version 3.25 gets right
// and `trusted_schema = OFF` allows: no window functions, and of JSON only `json_each`.
//
// SQLite has no lateral join. Where a row needs several rows of a subquery, the subquery lists them in JSON.
// Each `item` of such a list is a currency and some numbers, as text of a fixed width.

namespace {

// `private_offers` says in SQL what `Standing::offline_reason` says in C++.
constexpr const char* offer_views = R"sql(
CREATE VIEW private_heads AS
SELECT record, version, digest, span, offline, lingers_until, trial_until, is_newly_matched, id, match_kind, product_id,
  gtin, part_key, feed, shelf
FROM records CROSS JOIN heads USING (record);

CREATE VIEW private_offers AS
SELECT *, CASE WHEN on_sale THEN sale_price ELSE price END AS price_e4,
  (2 * (availability IS 'out_of_stock') + (coalesce(condition, 'new') <> 'new')) * {unit} AS rank
FROM (
  SELECT f.name AS shop, f.confirmed_at, record, r.id, r.product_id, r.match_kind, r.gtin, h.span, h.offline,
    t.title, t.brand, t.mpn, t.url, t.image, t.category, t.description, t.extra, t.variant_group, t.variant,
    t.content AS content_e6, t.content_unit AS unit, t.pack_count, t.version AS texts, v.price, v.regular_price, v.sale_price,
    v.currency, v.shipping AS shipping_e4, v.delivery_time, v.availability, v.stock, v.condition, v.seller,
    v.sale_price IS NOT NULL AND coalesce(v.sale_start <= {now}, 1) AND coalesce(v.sale_end > {now}, 1) AS on_sale
  FROM feeds f JOIN records r USING (feed) CROSS JOIN heads h USING (record) CROSS JOIN versions v USING (version)
    LEFT JOIN versions t ON t.version = coalesce(v.texts_in, v.version)
  WHERE f.name <> 'catalog' AND f.confirmed_at + f.expire_after > {now} AND r.shelf IN (SELECT shelf FROM shelves)
    AND h.digest IS NOT NULL AND coalesce(h.lingers_until > {now}, 1))
WHERE offline = 0 OR offline & CASE WHEN on_sale THEN 2 | 8 | 16 ELSE 1 | 4 | 16 END = 0;

CREATE VIEW published_offers AS
SELECT shop, id, title, brand, gtin, mpn,
  price_e4 / 1e4 AS price, regular_price_e4 / 1e4 AS regular_price, currency, shipping_e4 / 1e4 AS shipping,
  delivery_time, availability, stock, condition, url, image, category, description, extra, product_id,
  CASE WHEN match_kind IN (1, 10) THEN 'gtin' WHEN match_kind IN (7, 11, 12) THEN 'pin' WHEN match_kind = 2 THEN 'mpn'
    WHEN match_kind IN (8, 13, 16) THEN 'title' END AS matched_by,
  price_e4, regular_price_e4, shipping_e4, confirmed_at, seller, nullif({prior_price}, 0) / 1e4 AS prior_price,
  content_e6 / 1e6 AS content, {unit_name} AS content_unit, pack_count,
  round(price_e4 * 1e6 / content_e6) / 1e4 AS unit_price, variant_group, variant
FROM (SELECT *, CASE WHEN on_sale THEN coalesce(regular_price, price) ELSE regular_price END AS regular_price_e4
      FROM private_offers) s0;

CREATE VIEW published_shops AS
SELECT name AS shop, coalesce(display_name, name) AS name,
  CASE WHEN confirmed_at + expire_after <= {now} THEN 0 ELSE offers + (
    SELECT coalesce(sum(EXISTS (SELECT 1 FROM private_offers WHERE record = odd.record) - (lingers_until IS NULL)), 0)
    FROM heads odd INDEXED BY odd_heads
    WHERE (offline <> 0 OR lingers_until IS NOT NULL) AND record > feed << 32 AND record < (feed + 1) << 32)
  END AS offers,
  confirmed_at
FROM feeds WHERE name <> 'catalog' AND confirmed_at IS NOT NULL)sql";

// What the clock has changed since the change stream was last brought up to date, whichever way it has gone.
constexpr const char* clock_views = R"sql(
CREATE VIEW private_passed_spans AS
SELECT ahead_for AS record FROM spans INDEXED BY spans_ahead WHERE ahead_for IS NOT NULL
  AND since > min({now}, (SELECT streamed_until FROM site)) AND since <= max({now}, (SELECT streamed_until FROM site));

CREATE VIEW private_turned_feeds AS
SELECT feed FROM feeds WHERE name <> 'catalog' AND streamed_as_expired <> (confirmed_at + expire_after <= {now}))sql";

// A product with a category has a stored summary, by which a category is listed in the order of its prices.
// A summary that is out of date is passed over, and the product is worked out from its offers.
//
// Where the product's own row of texts has no GTIN, image, description or `extra`, that of its best described
// offer stands in. Where it has no content, the offer with the lowest unit price gives one. `min` finds each
// of the two in a text that starts with what it is sorted by.
constexpr const char* product_views = R"sql(
CREATE VIEW private_products AS
SELECT c.id AS product_id, t.title, t.brand, t.category, t.version AS own_texts, t.content AS own_content, t.content_unit AS own_unit,
  family_id
FROM records c LEFT JOIN families ON families.product_id = c.id CROSS JOIN heads USING (record) CROSS JOIN versions v USING (version)
  CROSS JOIN versions t ON t.version = coalesce(v.texts_in, v.version)
WHERE c.feed = (SELECT feed FROM feeds WHERE name = 'catalog') AND digest IS NOT NULL;

CREATE VIEW moved_products AS SELECT product_id, moved_to FROM product_moves WHERE moved_to IS NOT NULL;

CREATE VIEW private_live_products AS
SELECT product_id, title, brand, category, {currency} AS currency, {first} AS offers,
  CAST({second} % {unit} / 1e4 AS REAL) AS lowest_price,
  CAST(CASE WHEN {third} / {unit} = {second} / {unit} THEN nullif({third}, 0) % {unit} / 1e4 END AS REAL) AS lowest_total,
  own_texts, {fifth} AS offer_texts, CAST(coalesce(own_content, nullif({eighth}, 0)) / 1e6 AS REAL) AS content,
  CAST({sixth_as_unit} AS TEXT) AS content_unit,
  CAST(CASE WHEN {sixth} THEN {seventh} % {unit} / 1e4 END AS REAL) AS lowest_unit_price, family_id, {fourth} AS shops
FROM private_products product CROSS JOIN json_each((
  SELECT '[' || group_concat(printf('"%3s%20d%20d%20d%20d%20s%s"', currency, a, b, c, d, e, f)) || ']' FROM (
    SELECT currency, count(*) AS a, min(rank + price_e4) AS b, min(rank + price_e4 + shipping_e4) AS c, count(DISTINCT shop) AS d,
      substr(min(printf('%d%d%d%d%s%c%s%c%20d', image IS NULL, description IS NULL, gtin IS NULL, extra IS NULL,
        shop, char(1), id, char(1), texts)), -20) AS e,
      min(CASE WHEN coalesce(own_unit, unit) THEN printf('%20d%20d%20d', coalesce(own_unit, unit),
        rank + CAST(round(price_e4 * 1e6 / {compared_content}) AS INTEGER), {compared_content}) END) AS f
    FROM private_offers WHERE product_id = product.product_id GROUP BY currency))) item;

CREATE VIEW private_due_products AS
SELECT product_id FROM private_passed_spans CROSS JOIN records USING (record)
  WHERE product_id IS NOT NULL AND (SELECT has_categories FROM site)
UNION SELECT product_id FROM private_turned_feeds CROSS JOIN records USING (feed)
  WHERE +product_id IS NOT NULL AND (SELECT has_categories FROM site);

CREATE VIEW private_summaries AS
SELECT * FROM product_summaries summary
WHERE product_id NOT IN private_due_products AND NOT EXISTS (SELECT 1 FROM stale_products WHERE product_id = summary.product_id);

CREATE VIEW published_products AS
SELECT product_id, title, brand, category, {product_columns} FROM private_summaries
UNION ALL SELECT live.product_id, title, brand, category, {product_columns}
FROM stale_products stale CROSS JOIN private_live_products live ON live.product_id = stale.product_id WHERE category IS NOT NULL
UNION ALL SELECT live.product_id, title, brand, category, {product_columns}
FROM private_due_products due CROSS JOIN private_live_products live ON live.product_id = due.product_id
WHERE category IS NOT NULL AND NOT EXISTS (SELECT 1 FROM stale_products WHERE product_id = due.product_id)
UNION ALL SELECT product_id, title, brand, CAST(NULL AS TEXT), {product_columns} FROM private_live_products WHERE category IS NULL;

CREATE VIEW product_price_drops AS
SELECT product_id, title, brand, category, currency, previous_price, lowest_price, lowest_price / previous_price AS ratio
FROM private_summaries WHERE dropped_on = {now} / 86400)sql";

// Both walk back along an offer's spans. A span lasts until the `later` one begins, or until its shop
// expires.
constexpr const char* history_views = R"sql(
CREATE VIEW private_timelines AS
SELECT name AS shop, feed, id, product_id, span, history_from, confirmed_at + expire_after AS expires_at,
  max({now}, confirmed_at) AS now
FROM feeds JOIN records r USING (feed) CROSS JOIN heads USING (record)
WHERE name <> 'catalog' AND confirmed_at IS NOT NULL AND r.shelf IN (SELECT shelf FROM shelves);

CREATE VIEW price_history AS
SELECT shop, offer.id AS id, {first} / 1e4 AS price, {currency} AS currency, max({second}, history_from) AS valid_from,
  CASE WHEN {third} <= now THEN {third} END AS valid_until
FROM private_timelines offer CROSS JOIN json_each((
  WITH RECURSIVE later (feed, previous, since, until, price, currency, same_price) AS (
    SELECT offer.feed, offer.span, 1 << 40, 0, 0, NULL, 0
    UNION ALL
    SELECT feed, s.previous, s.since, max(s.since, later.since), s.price * NOT {is_undone}, s.currency,
      same_price + (s.price <> later.price OR s.currency IS NOT later.currency)
    FROM later CROSS JOIN spans s ON s.span = later.previous WHERE later.since > offer.history_from)
  SELECT {list} FROM (
    SELECT currency, price AS a, min(since) AS b, min(max(until), offer.expires_at) AS c FROM later
    WHERE price > 0 GROUP BY same_price))) item
WHERE {second} <= now AND {second} < expires_at AND {third} > history_from;

CREATE VIEW product_prices_daily AS
SELECT product_id, {currency} AS currency, date(86400 * {first}, 'unixepoch') AS day, {second} % {unit} / 1e4 AS lowest_price,
  {third} AS offers
FROM private_products product CROSS JOIN json_each((
  WITH RECURSIVE later (offer, feed, ends_at, previous, since, until, currency, ranked_price) AS (
    SELECT feed || ' ' || id, feed, min(expires_at, now + 1), span, 1 << 40, 0, NULL, 0
    FROM private_timelines WHERE product_id = product.product_id
    UNION ALL
    SELECT feed || ' ' || id, feed, {now} + 1, previous, since, 0, NULL, 0
    FROM former_articles later CROSS JOIN spans s USING (span) WHERE product_id = product.product_id AND NOT {is_undone}
    UNION ALL
    SELECT offer, feed, ends_at, CASE WHEN s.starts_article AND NOT {is_undone} THEN 0 ELSE s.previous END, s.since,
      later.since, s.currency, (s.rank * {unit} + s.price) * NOT {is_undone}
    FROM later CROSS JOIN spans s ON s.span = later.previous
  ), days (offer, day, last, currency, ranked_price) AS (
    SELECT offer, since / 86400, max(since, min(until, ends_at) - 1) / 86400, currency, ranked_price FROM later
    WHERE ranked_price > 0 AND since < ends_at
    UNION ALL
    SELECT offer, day + 1, last, currency, ranked_price FROM days WHERE day < last
  )
  SELECT {list} FROM (
    SELECT currency, day AS a, min(ranked_price) AS b, count(DISTINCT offer) AS c FROM days GROUP BY 1, 2))) item)sql";

constexpr const char* sql_now = "(0 + strftime('%s', 'now'))";

/// The prior price in the span that holds now. Up to three spans are written ahead of that one: for the start
/// of a sale, for its end, and for the end of a grace.
std::string prior_price_from(int depth) {
  return fmt::format(
      "(SELECT CASE WHEN ahead_for IS NULL OR since <= {now} THEN lowest * knows_prior ELSE {earlier} END"
      " FROM spans s{depth} WHERE span = s{outer}.{link})",
      fmt::arg("now", sql_now), fmt::arg("earlier", depth < 4 ? prior_price_from(depth + 1) : "NULL"),
      fmt::arg("depth", depth), fmt::arg("outer", depth - 1),
      fmt::arg("link", depth == 1 ? "span" : "previous"));
}

std::string number_in_item(int position) {
  return fmt::format("CAST(substr(item.value, {}, 20) AS INTEGER)", 20 * position - 16);
}

std::string unit_name(const std::string& number) {
  return fmt::format(
      "CASE {} WHEN 1 THEN 'kg' WHEN 2 THEN 'l' WHEN 3 THEN 'm' WHEN 4 THEN 'm2' WHEN 5 THEN 'piece' END",
      number);
}

/// The columns of `published_products` after the category. A product in the catalogue may have several GTINs.
std::string product_columns() {
  const auto own_or_offers = [](std::string_view column, std::string_view own) {
    return fmt::format(
        "CAST(coalesce((SELECT {1} FROM versions WHERE version = own_texts), "
        "(SELECT {0} FROM versions WHERE version = offer_texts)) AS TEXT) AS {0}",
        column, own);
  };
  return fmt::format(
      "currency, offers, lowest_price, lowest_total, {}, {}, {}, {}, content, content_unit, "
      "lowest_unit_price, family_id, shops",
      own_or_offers("gtin", "substr(gtin, 1, instr(gtin || '|', '|') - 1)"), own_or_offers("image", "image"),
      own_or_offers("description", "description"), own_or_offers("extra", "extra"));
}

}  // namespace

void create_views(Database& database) {
  for (const char* views : {offer_views, clock_views, product_views, history_views}) {
    const std::string sql = fmt::format(
        fmt::runtime(views), fmt::arg("now", sql_now), fmt::arg("prior_price", prior_price_from(1)),
        fmt::arg(
            "unit",
            "(1 << 53)"),  // A rank counts in these, so that `min` finds the best price of the best rank.
        fmt::arg("is_undone",
                 "EXISTS (SELECT 1 FROM rollbacks b WHERE b.feed = later.feed AND b.run > s.run AND target < "
                 "s.run AND stands)"),
        fmt::arg("list", R"('[' || group_concat(printf('"%3s%20d%20d%20d"', currency, a, b, c)) || ']')"),
        fmt::arg("currency", "CAST(substr(item.value, 1, 3) AS TEXT)"), fmt::arg("first", number_in_item(1)),
        fmt::arg("second", number_in_item(2)), fmt::arg("third", number_in_item(3)),
        fmt::arg("fourth", number_in_item(4)), fmt::arg("fifth", number_in_item(5)),
        fmt::arg("sixth", number_in_item(6)), fmt::arg("seventh", number_in_item(7)),
        fmt::arg("eighth", number_in_item(8)), fmt::arg("unit_name", unit_name("unit")),
        fmt::arg("sixth_as_unit", unit_name(number_in_item(6))),
        fmt::arg("compared_content",
                 "CASE WHEN unit = coalesce(own_unit, unit) THEN content_e6 ELSE own_content END"),
        fmt::arg("product_columns", product_columns()));
    database.run_script(sql.c_str());
  }
}

}  // namespace pricefeed
