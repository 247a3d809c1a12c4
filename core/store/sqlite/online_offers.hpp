#pragma once

// Pieces of SQL that several statements share.

/// A head's GTIN as the shop writes it. An index is used only where a query has these very words.
#define GTIN_TEXT "CAST(substr(100000000000000 + gtin_key, -gtin_digits) AS TEXT)"
#define HAS_LOOSE_PART "part_key <> 0 AND match_kind NOT IN (2, 10)"
#define ON_ANY_SHELF "h.shelf IN (SELECT shelf FROM shelves)"

/// A feed gets its shelf with its first commit. Until then, any heads that it has are only staged.
#define COMMITTED_FEEDS "(SELECT * FROM feeds WHERE shelf IS NOT NULL)"
#define OF_FEED(key) "feed = (SELECT feed FROM " COMMITTED_FEEDS " WHERE feed = " key ")"

/// A subquery for the offers that are online at the time which the SQL expression `now` gives. It says in SQL
/// what `offline_reason` says in C++.
// clang-format off
#define ONLINE_OFFERS(now) "(" \
  "SELECT *, CASE WHEN on_sale THEN sale_price ELSE price END AS price_e4," \
  "  CASE WHEN on_sale THEN coalesce(regular_price, price) ELSE regular_price END AS regular_price_e4 " \
  "FROM (" \
  "  SELECT f.name AS shop, f.confirmed_at, h.feed, h.id, h.version, h.product_id, h.match_kind, h.withheld," \
  "    v.withheld_in_sale, t.title, t.brand, " GTIN_TEXT " AS gtin, t.mpn, v.price, v.regular_price," \
  "    v.sale_price, v.currency, v.shipping AS shipping_e4, v.delivery_time, v.availability, v.stock," \
  "    v.condition, t.url, t.image, t.category, t.description, t.extra, v.seller," \
  "    v.sale_end <= " now " AS has_sale_ended, v.prior_price, v.prior_in_sale, v.prior_after_sale," \
  "    v.sale_price IS NOT NULL AND (v.sale_start IS NULL OR v.sale_start <= " now ")" \
  "      AND (v.sale_end IS NULL OR v.sale_end > " now ") AS on_sale" \
  "  FROM " COMMITTED_FEEDS " f JOIN heads h USING (feed) JOIN versions v USING (version)" \
  "    LEFT JOIN versions t ON t.version = coalesce(v.texts_in, v.version)" \
  "  WHERE f.name <> 'catalog' AND f.confirmed_at + f.expire_after > " now " AND " ON_ANY_SHELF \
  "    AND h.digest IS NOT NULL AND NOT EXISTS (SELECT 1 FROM blocks b WHERE b.feed = h.feed AND b.id = h.id)" \
  "    AND (h.lingers_until IS NULL OR h.lingers_until > " now ")" \
  ") o " \
  "WHERE (NOT withheld OR (withheld_in_sale AND NOT on_sale)) AND NOT EXISTS (" \
  "  SELECT 1 FROM market_holds m WHERE m.version = o.version AND is_open AND prices & (1 + on_sale))" \
  ") "
// clang-format on

/// The moments from when the stream was last brought up to date until `now`, whichever way the clock has
/// gone.
// clang-format off
#define SINCE_THEN(moment, now) \
  moment " > min(" now ", (SELECT streamed_until FROM site)) AND " moment " <= max(" now ", (SELECT streamed_until FROM site))"
#define PASSED_MOMENTS(now) \
  "SELECT version, sale_start AS moment FROM versions WHERE " SINCE_THEN("sale_start", now) \
  " UNION ALL SELECT version, sale_end FROM versions WHERE " SINCE_THEN("sale_end", now) \
  " UNION ALL SELECT version, lingers_until FROM heads INDEXED BY lingering_heads WHERE " SINCE_THEN("lingers_until", now)

/// Joins the version `v` to its batch `b`.
#define JOIN_BATCH \
  " CROSS JOIN batches b ON b.first_version = (SELECT max(first_version) FROM batches WHERE first_version <= v.version) "

/// The heads `h` whose published form those moments have changed. One that had passed at the commit was no news.
#define HEADS_CHANGED_BY_CLOCK(now) \
  "(" PASSED_MOMENTS(now) ") passed CROSS JOIN versions v USING (version)" JOIN_BATCH \
  "CROSS JOIN heads h ON h.feed = b.feed AND h.id = v.id AND h.version = v.version" \
  " WHERE (moment > b.committed_at OR moment > " now ")"

/// The shops that have expired or come back, which the stream does not know yet.
#define TURNED_FEEDS(now) \
  "SELECT feed FROM feeds WHERE name <> 'catalog' AND streamed_as_expired <> (confirmed_at + expire_after <= " now ")"
// clang-format on
