#include "store/catalog/product_summaries.hpp"

#include <algorithm>

#include "base/os/interrupted.hpp"
#include "model/head.hpp"
#include "model/thresholds.hpp"
#include "store/records/stream.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace pricefeed {

// Walks back along the spans of the stale products' offers, to the last second of yesterday. A rank counts in
// units of 2^53, and only a price of the same rank is compared.
constexpr const char* note_price_drops = R"sql(
WITH RECURSIVE clock (midnight) AS (SELECT strftime('%s', 'now') / 86400 * 86400),
earlier (product_id, feed, previous, since, currency, ranked_price) AS (
  SELECT stale.product_id, feed, span, midnight, NULL, 0
  FROM clock CROSS JOIN stale_products stale CROSS JOIN private_timelines offer ON offer.product_id = stale.product_id
  WHERE stale.product_id <= ? AND expires_at >= midnight AND EXISTS (SELECT 1 FROM feeds WHERE known_since < midnight AND name <> 'catalog')
  UNION ALL
  SELECT product_id, feed, CASE WHEN NOT s.starts_article THEN s.previous END, s.since, s.currency, (s.rank * (1 << 53) + s.price) * (
    s.price > 0 AND NOT EXISTS (SELECT 1 FROM rollbacks b WHERE b.feed = earlier.feed AND b.run > s.run AND target < s.run AND stands))
  FROM earlier CROSS JOIN clock CROSS JOIN spans s ON s.span = earlier.previous WHERE earlier.since >= midnight)
UPDATE product_summaries SET (dropped_on, previous_price) = (midnight / 86400, best % (1 << 53) / 1e4)
FROM (SELECT product_id AS product, currency AS code, midnight, min(ranked_price) AS best FROM earlier CROSS JOIN clock
      WHERE since < midnight AND ranked_price > 0 GROUP BY 1, 2)
WHERE product_id = product AND currency = code AND lowest_price < best % (1 << 53) / 1e4
  AND best >> 53 = (SELECT min(rank) >> 53 FROM private_offers o WHERE o.product_id = product AND o.currency = code))sql";

void ProductSummaries::enable() {
  database_.execute("UPDATE site SET has_categories = 1");
}

bool ProductSummaries::is_enabled() {
  return database_.find<int>("SELECT has_categories FROM site") == 1;
}

void ProductSummaries::mark(std::vector<std::string_view> products) {
  std::ranges::sort(products);
  for (const std::string_view product : products) {
    database_.execute("INSERT OR IGNORE INTO stale_products VALUES (?)", product);
  }
}

void ProductSummaries::mark_all_of(FeedKey shop) {
  database_.execute(R"(
    INSERT OR IGNORE INTO stale_products
    SELECT product_id FROM records WHERE record > ? AND record < ? AND +product_id IS NOT NULL ORDER BY 1)",
                    records_of(shop), records_of(shop + 1));
}

bool ProductSummaries::refresh_some() {
  if (!is_enabled() ||
      (!database_.exists("SELECT 1 FROM stale_products") && !Stream(store_).is_anything_due())) {
    return false;
  }
  database_.enlarge_cache();
  Transaction transaction = store_.write(Store::Durability::lazy);
  Stream(store_).touch_what_is_due();
  const auto last = database_.find<std::string>(
      "SELECT max(product_id) FROM (SELECT product_id FROM stale_products ORDER BY 1 LIMIT ?)",
      threshold::summaries_per_transaction);
  for (const char* sql : {"DELETE FROM product_summaries WHERE product_id IN (SELECT product_id FROM "
                          "stale_products WHERE product_id <= ?)",
                          R"(
          INSERT INTO product_summaries SELECT live.*, NULL, NULL FROM stale_products stale
          CROSS JOIN private_live_products live ON live.product_id = stale.product_id
          WHERE stale.product_id <= ? AND category IS NOT NULL)",
                          note_price_drops, "DELETE FROM stale_products WHERE product_id <= ?"}) {
    database_.execute(sql, last);
  }
  transaction.commit();
  return true;
}

}  // namespace pricefeed
