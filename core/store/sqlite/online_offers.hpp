#pragma once

/// A subquery for the offers that are online at the time which the SQL expression `now` gives. It says in SQL
/// what `offline_reason` says in C++.
// clang-format off
#define ONLINE_OFFERS(now) "(" \
  "SELECT *, CASE WHEN on_sale THEN sale_price ELSE price END AS price_e4," \
  "  CASE WHEN on_sale THEN coalesce(regular_price, price) ELSE regular_price END AS regular_price_e4 " \
  "FROM (" \
  "  SELECT f.name AS shop, f.confirmed_at, h.feed, h.id, h.version, h.product_id, h.match_kind, h.withheld," \
  "    withheld_in_sale, title, brand, gtin, mpn, price, regular_price, sale_price, currency," \
  "    shipping AS shipping_e4, delivery_time, availability, stock, condition, url, image, category," \
  "    description, extra," \
  "    sale_price IS NOT NULL AND (sale_start IS NULL OR sale_start <= " now ")" \
  "      AND (sale_end IS NULL OR sale_end > " now ") AS on_sale" \
  "  FROM feeds f JOIN heads h USING (feed) JOIN versions v USING (version)" \
  "  WHERE f.name <> 'catalog' AND f.confirmed_at + f.expire_after > " now \
  "    AND h.digest IS NOT NULL AND NOT EXISTS (SELECT 1 FROM blocks b WHERE b.feed = h.feed AND b.id = h.id)" \
  "    AND (h.lingers_until IS NULL OR h.lingers_until > " now ")" \
  ") o " \
  "WHERE (NOT withheld OR (withheld_in_sale AND NOT on_sale)) AND NOT EXISTS (" \
  "  SELECT 1 FROM market_holds m WHERE m.version = o.version AND is_open AND prices & (1 + on_sale))" \
  ") "
// clang-format on
