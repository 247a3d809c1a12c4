#include "publish/sinks/postgresql/schema.hpp"

#include <fmt/format.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"

namespace pricefeed {
namespace {

// Times are seconds since the epoch, and amounts are ten-thousandths. Keys sort by their bytes, as in SQLite.
constexpr const char* postgres_tables = R"sql(
CREATE TABLE private_servers (server text PRIMARY KEY, cursor text NOT NULL, installation bigint NOT NULL);

CREATE TABLE private_shops (
  shop text COLLATE "C" PRIMARY KEY, server text NOT NULL, is_released boolean NOT NULL, name text NOT NULL,
  usable_offers bigint NOT NULL, confirmed_at bigint NOT NULL, expires_at bigint NOT NULL, history_from bigint NOT NULL,
  is_left_over boolean NOT NULL
);

-- `offline` has a bit for the plain price (1) and one for the sale price (2). A removed offer stays for its `spans`.
CREATE TABLE private_offers (
  shop text COLLATE "C" NOT NULL, id text COLLATE "C" NOT NULL, is_removed boolean NOT NULL, offline smallint NOT NULL,
  product_id text COLLATE "C", matched_by text, price bigint, regular_price bigint, sale_price bigint, sale_start bigint,
  sale_end bigint, currency text COLLATE "C", shipping bigint, stock bigint, availability text, delivery_time text,
  condition text, seller text, lingers_until bigint, prior_price bigint, prior_in_sale bigint, prior_after_sale bigint,
  spans text NOT NULL,
  gtin text COLLATE "C", mpn text, brand text, title text, url text, image text, category text, description text, extra text
) WITH (fillfactor = 90);

CREATE TABLE private_old_prices (
  shop text COLLATE "C", id text COLLATE "C", product_id text COLLATE "C", server text, days text NOT NULL,
  PRIMARY KEY (shop, id, product_id, server)
);
CREATE INDEX ON private_old_prices (product_id);

CREATE TABLE private_products (
  product_id text COLLATE "C" PRIMARY KEY, is_removed boolean NOT NULL, title text, brand text, category text
);
CREATE INDEX ON private_products (is_removed) WHERE category IS NOT NULL;

CREATE TABLE private_moves (product_id text COLLATE "C" PRIMARY KEY, moved_to text COLLATE "C");

-- The rows of published_products that have a category. They do not count once `valid_until` has passed, or while the
-- product is listed as stale. That list may have it several times, so that no server's entry is lost to a refresh.
CREATE TABLE private_summaries (
  product_id text COLLATE "C", title text, brand text, category text, currency text COLLATE "C", offers bigint,
  lowest_price float8, lowest_total float8, valid_until bigint, PRIMARY KEY (product_id, currency)
);
CREATE INDEX ON private_summaries (category, lowest_price);
CREATE INDEX ON private_summaries (valid_until);
CREATE TABLE private_stale_products (product_id text COLLATE "C" NOT NULL);
CREATE INDEX ON private_stale_products (product_id);

-- For the operator, when a server is gone for good.
CREATE PROCEDURE release_shops_of(lost_server text) LANGUAGE sql SET search_path FROM CURRENT
  AS 'UPDATE private_shops SET is_released = true WHERE server = lost_server')sql";

// They give the same rows, of the same types, as those in store/sqlite/views.cpp.
constexpr const char* postgres_views = R"sql(
CREATE VIEW private_offers_now AS
SELECT *, CASE WHEN on_sale THEN sale_price ELSE price END AS price_e4,
  NOT is_removed AND offline & (1 + on_sale::int) = 0 AND expires_at > now AND coalesce(lingers_until > now, true) AS is_online,
  (2 * (availability IS NOT DISTINCT FROM 'out_of_stock')::int + (coalesce(condition, 'new') <> 'new')::int) * {unit} AS rank
FROM (
  SELECT o.*, confirmed_at, expires_at, history_from, {now} AS now,
    sale_price IS NOT NULL AND coalesce(sale_start <= {now}, true) AND coalesce(sale_end > {now}, true) AS on_sale
  FROM private_offers o JOIN private_shops USING (shop)) o;

CREATE OR REPLACE VIEW published_offers AS
SELECT shop, id, title, brand, gtin, mpn, price_e4 / 1e4::float8 AS price, regular_price_e4 / 1e4::float8 AS regular_price,
  currency, shipping / 1e4::float8 AS shipping, delivery_time, availability, stock, condition, url, image, category,
  description, extra, product_id, matched_by, price_e4, regular_price_e4, shipping AS shipping_e4, confirmed_at, seller,
  nullif(coalesce(CASE WHEN sale_end <= now THEN prior_after_sale WHEN on_sale THEN prior_in_sale END, prior_price), 0)
    / 1e4::float8 AS prior_price,
  content / 1e6::float8 AS content, {unit_names}[content_unit] AS content_unit, pack_count,
  floor(price_e4 * 1e6::float8 / content + 0.5) / 1e4::float8 AS unit_price, variant_group, variant
FROM (SELECT *, CASE WHEN on_sale THEN coalesce(regular_price, price) ELSE regular_price END AS regular_price_e4
      FROM private_offers_now WHERE is_online) o;

CREATE OR REPLACE VIEW published_shops AS
SELECT shop, name, CASE WHEN expires_at <= {now} THEN 0 ELSE usable_offers + (
    SELECT coalesce(sum(is_online::int - (lingers_until IS NULL)::int), 0) FROM private_offers_now o
    WHERE o.shop = s.shop AND NOT is_removed AND (offline <> 0 OR lingers_until IS NOT NULL)) END AS offers,
  confirmed_at
FROM private_shops s;

CREATE OR REPLACE VIEW moved_products AS SELECT product_id, moved_to FROM private_moves WHERE moved_to IS NOT NULL;

CREATE VIEW private_live_products AS
SELECT product_id, title, brand, category, currency, offers, best % {unit} / 1e4::float8 AS lowest_price,
  CASE WHEN total / {unit} = best / {unit} THEN total % {unit} / 1e4::float8 END AS lowest_total, valid_until,
  split_part(described, chr(1), 2) AS offer_shop, split_part(described, chr(1), 3) AS offer_id,
  coalesce(p.content, per_unit[3]) / 1e6::float8 AS content, {unit_names}[per_unit[1]] AS content_unit,
  per_unit[2] % {unit} / 1e4::float8 AS lowest_unit_price, family_id, shops
FROM private_products p, LATERAL (
  SELECT currency, count(*) FILTER (WHERE is_online) AS offers, min(rank + price_e4) FILTER (WHERE is_online) AS best,
    min(rank + price_e4 + shipping) FILTER (WHERE is_online) AS total,
    coalesce(min(min(least(CASE WHEN sale_start > now THEN sale_start END, CASE WHEN sale_end > now THEN sale_end END,
      CASE WHEN lingers_until > now THEN lingers_until END, CASE WHEN expires_at > now THEN expires_at END))) OVER (),
      1::bigint << 40) AS valid_until,
    count(DISTINCT shop) FILTER (WHERE is_online) AS shops,
    min(concat(o.image IS NULL, o.description IS NULL, o.gtin IS NULL, o.extra IS NULL, chr(1), shop, chr(1), id, chr(1)) COLLATE "C")
      FILTER (WHERE is_online) AS described,
    min(ARRAY[coalesce(p.content_unit, o.content_unit), rank + floor(price_e4 * 1e6::float8 / compared + 0.5)::bigint, compared])
      FILTER (WHERE is_online AND compared IS NOT NULL) AS per_unit
  FROM private_offers_now o,
    LATERAL (SELECT CASE WHEN o.content_unit = coalesce(p.content_unit, o.content_unit) THEN o.content ELSE p.content END) c (compared)
  WHERE o.product_id = p.product_id AND NOT o.is_removed GROUP BY currency) prices
WHERE NOT is_removed;

CREATE VIEW private_due_products AS
SELECT product_id FROM private_stale_products UNION SELECT product_id FROM private_summaries WHERE valid_until <= {known_now};

CREATE VIEW private_fresh_summaries AS SELECT * FROM private_summaries s
WHERE offers > 0 AND valid_until + 0 > {now} AND NOT EXISTS (SELECT FROM private_stale_products WHERE product_id = s.product_id);

CREATE OR REPLACE VIEW published_products AS
SELECT product_id, title, brand, category, currency, offers, lowest_price, lowest_total, {texts},
  content, content_unit, lowest_unit_price, family_id, shops
FROM (
  (SELECT product_id, title, brand, category, {columns} FROM private_fresh_summaries ORDER BY lowest_price)
  UNION ALL SELECT product_id, title, brand, category, {columns} FROM private_due_products JOIN private_live_products USING (product_id)
  WHERE offers > 0 AND category IS NOT NULL
  UNION ALL SELECT product_id, title, brand, NULL, {columns} FROM private_live_products WHERE offers > 0 AND category IS NULL) s;

CREATE OR REPLACE VIEW product_price_drops AS
SELECT product_id, title, brand, category, currency, previous_price, lowest_price, lowest_price / previous_price AS ratio
FROM private_fresh_summaries WHERE dropped_on = {now} / 86400;

CREATE VIEW private_price_spans AS
SELECT shop, id, product_id, history_from, greatest(now, confirmed_at) AS now, (span->>0)::bigint AS since,
  least((span->>1)::bigint, expires_at) AS until, (span->>2)::bigint AS price, span->>3 AS currency,
  (span->>4)::bigint AS rank, (span->>5)::bigint AS run
FROM private_offers_now, jsonb_array_elements(spans::jsonb) span WHERE (span->>0)::bigint < expires_at;

CREATE OR REPLACE VIEW price_history AS
SELECT shop, id, price / 1e4::float8 AS price, currency, greatest(min(since), history_from) AS valid_from,
  CASE WHEN max(until) <= now THEN max(until) END AS valid_until
FROM private_price_spans GROUP BY shop, id, run, price, currency, history_from, now
HAVING min(since) <= now AND max(until) > history_from;

CREATE VIEW private_price_days AS
SELECT shop, id, product_id, since / 86400 AS first, greatest(since, least(until, now + 1) - 1) / 86400 AS last, price,
  currency, rank
FROM private_price_spans WHERE rank IS NOT NULL AND since <= now AND product_id IS NOT NULL
UNION ALL
SELECT shop, id, product_id, (span->>0)::bigint, (span->>1)::bigint, (span->>2)::bigint, span->>3, (span->>4)::bigint
FROM private_old_prices, jsonb_array_elements(days::jsonb) span;

-- For generate_series itself the planner expects 1,000 rows, and then spends 0.3 s on compiling each chart's query.
CREATE OR REPLACE FUNCTION private_days(first bigint, last bigint) RETURNS SETOF bigint LANGUAGE sql IMMUTABLE STRICT ROWS 1
  AS 'SELECT generate_series(first, last)';

CREATE OR REPLACE VIEW product_prices_daily AS
SELECT product_id, currency, to_char(date '1970-01-01' + day::int, 'YYYY-MM-DD') AS day, best % {unit} / 1e4::float8 AS lowest_price,
  offers
FROM private_products p, LATERAL (
  SELECT currency, day, min(rank * {unit} + price) AS best, count(DISTINCT shop || ' ' || id) AS offers
  FROM (SELECT *, private_days(first, last) AS day FROM private_price_days d WHERE d.product_id = p.product_id) d
  GROUP BY currency, day) days
WHERE NOT is_removed)sql";

// A table without a key needs a replica identity to be published. A cursor that cannot be read has its server
// send all again.
constexpr const char* to_second_schema = R"sql(
ALTER TABLE private_stale_products REPLICA IDENTITY FULL;
ALTER TABLE private_moves ADD COLUMN server text;
ALTER TABLE private_offers ADD variant_group text, ADD variant text, ADD content bigint, ADD content_unit smallint, ADD pack_count bigint;
ALTER TABLE private_products ADD gtin text COLLATE "C", ADD image text, ADD description text, ADD extra text, ADD content bigint,
  ADD content_unit smallint, ADD family_id text;
CREATE INDEX ON private_products (family_id) WHERE family_id IS NOT NULL;
ALTER TABLE private_summaries ADD offer_shop text COLLATE "C", ADD offer_id text COLLATE "C", ADD content float8, ADD content_unit text,
  ADD lowest_unit_price float8, ADD family_id text, ADD shops bigint, ADD dropped_on bigint, ADD previous_price float8;
CREATE INDEX ON private_summaries (category, content_unit, lowest_unit_price) WHERE content_unit IS NOT NULL;
CREATE INDEX ON private_summaries (family_id) WHERE family_id IS NOT NULL;
CREATE INDEX ON private_summaries (dropped_on, (lowest_price / previous_price)) WHERE dropped_on IS NOT NULL;
INSERT INTO private_stale_products SELECT product_id FROM private_summaries;
UPDATE private_servers SET cursor = cursor || '!')sql";

/// A reader locks a view before its tables. In that same order, a migration cannot deadlock with it.
void lock_public_views(PostgresConnection& connection, const std::string& schema) {
  for (const auto& row : connection.run("SELECT viewname FROM pg_views WHERE schemaname = $1 AND viewname ~ "
                                        "'^(published|price|product|moved)_' AND viewowner = current_user",
                                        {schema})) {
    connection.run(fmt::format("ALTER VIEW {} RESET (check_option)", connection.identifier(row[0])));
  }
}

/// The site may have built on the public views, and has its rights to them, so they are replaced in place.
void replace_views(PostgresConnection& connection, const std::string& schema) {
  std::vector<std::string> old_views;
  for (const auto& row : connection.run(
           "SELECT viewname FROM pg_views WHERE schemaname = $1 AND starts_with(viewname, 'private_')",
           {schema})) {
    old_views.push_back(connection.identifier("old_" + row[0]));
    connection.run(
        fmt::format("ALTER VIEW {} RENAME TO {}", connection.identifier(row[0]), old_views.back()));
  }
  const auto own_or_offers = [](std::string_view column) {
    return fmt::format(
        "coalesce((SELECT {0} FROM private_products WHERE product_id = s.product_id), "
        "(SELECT {0} FROM private_offers WHERE shop = offer_shop AND id = offer_id)) AS {0}",
        column);
  };
  // As a subquery it is worked out once, but the planner cannot tell how many rows it selects.
  const std::string now = "floor(date_part('epoch', now()))::bigint";
  connection.run(fmt::format(
      fmt::runtime(postgres_views), fmt::arg("now", "(SELECT " + now + ")"), fmt::arg("known_now", now),
      fmt::arg("unit", "(1::bigint << 53)"), fmt::arg("unit_names", "(ARRAY['kg', 'l', 'm', 'm2', 'piece'])"),
      fmt::arg("texts", joined(std::array{"gtin", "image", "description", "extra"}, ", ", own_or_offers)),
      fmt::arg("columns",
               "currency, offers, lowest_price, lowest_total, offer_shop, offer_id, content, content_unit, "
               "lowest_unit_price, family_id, shops")));
  if (!old_views.empty()) {
    connection.run(fmt::format("DROP VIEW {}", fmt::join(old_views, ", ")));
  }
}

}  // namespace

void prepare_postgres_schema(PostgresConnection& connection, const std::string& schema) {
  const std::string name = connection.identifier(schema);
  if (const std::string encoding = connection.run("SHOW server_encoding").at(0).at(0); encoding != "UTF8") {
    throw WordedError(
        "the database has the encoding {}, which cannot hold every shop's text. Use one with UTF8.",
        encoding);
  }
  connection.run("SET search_path = " + name + "; BEGIN");
  connection.run("SELECT pg_advisory_xact_lock(hashtext($1), 0)", {"pricefeed " + schema});
  // Only to ask needs no right to create.
  if (connection.run("SELECT FROM pg_namespace WHERE nspname = $1", {schema}).empty()) {
    connection.run("CREATE SCHEMA " + name);
  }
  if (connection.run("SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'private_format'", {schema})
          .empty()) {
    connection.run("CREATE TABLE private_format AS SELECT 0 AS version");
  }
  // The step at each position brings the tables from that version to the next.
  const std::vector<std::string> steps{fmt::format("{};{}", postgres_tables, create_offer_indexes),
                                       to_second_schema};
  const auto version = static_cast<std::size_t>(
      parse_integer(connection.run("SELECT version FROM private_format").at(0).at(0)).value());
  if (version > steps.size()) {
    throw WordedError(
        "the schema {} has format version {}, and this pricefeed knows version {}. Upgrade pricefeed.", name,
        version, steps.size());
  }
  if (version < steps.size()) {
    lock_public_views(connection, schema);
  }
  for (std::size_t step = version; step < steps.size(); ++step) {
    connection.run(steps[step] +
                   "; ALTER TABLE private_format REPLICA IDENTITY FULL; UPDATE private_format SET version = "
                   "version + 1");
  }
  if (version < steps.size()) {
    replace_views(connection, schema);
  }
  connection.run("COMMIT");
}

}  // namespace pricefeed
