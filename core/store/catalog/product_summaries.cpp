#include "store/catalog/product_summaries.hpp"

#include <algorithm>

#include "model/head.hpp"
#include "model/thresholds.hpp"
#include "os/interrupted.hpp"
#include "store/records/stream.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace pricefeed {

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
          INSERT INTO product_summaries SELECT live.* FROM stale_products stale
          CROSS JOIN private_live_products live ON live.product_id = stale.product_id
          WHERE stale.product_id <= ? AND category IS NOT NULL)",
                          "DELETE FROM stale_products WHERE product_id <= ?"}) {
    database_.execute(sql, last);
  }
  transaction.commit();
  return true;
}

}  // namespace pricefeed
