#include "store/product_summaries.hpp"

#include <algorithm>

#include "os/interrupted.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"
#include "store/stream.hpp"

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

// The inserts pass over an offer without a product, since the key cannot be NULL.
void ProductSummaries::mark_offer(FeedKey feed, std::string_view id) {
  database_.execute(
      "INSERT OR IGNORE INTO stale_products SELECT product_id FROM heads WHERE feed = ? AND id = ?", feed,
      id);
}

void ProductSummaries::mark_versions(FeedKey feed, std::span<const VersionId> versions) {
  for (const VersionId version :
       !versions.empty() && is_enabled() ? versions : std::span<const VersionId>()) {
    database_.execute(
        "INSERT OR IGNORE INTO stale_products SELECT product_id FROM heads WHERE feed = ? AND id = (SELECT "
        "id FROM versions WHERE version = ?)",
        feed, version);
  }
}

void ProductSummaries::mark_feed(FeedKey feed) {
  if (is_enabled()) {
    database_.execute(R"(
        INSERT OR IGNORE INTO stale_products SELECT product_id FROM heads INDEXED BY heads_by_product
        WHERE shelf = (SELECT shelf FROM feeds WHERE feed = ?1) AND product_id IS NOT NULL AND feed = ?1)",
                      feed);
  }
}

void ProductSummaries::refresh(const Clock& clock, const std::stop_token& stop) {
  using namespace std::chrono_literals;
  while (is_enabled() &&
         (database_.find<int>("SELECT 1 FROM stale_products") || Stream(store_).is_anything_due(clock()))) {
    database_.enlarge_cache();
    Transaction transaction = store_.write(Store::Durability::lazy);
    Stream(store_).touch_what_is_due(clock());
    for (const auto start = std::chrono::steady_clock::now();
         std::chrono::steady_clock::now() - start < 300ms;) {
      const auto last = database_.find<std::string>(
          "SELECT max(product_id) FROM (SELECT product_id FROM stale_products ORDER BY 1 LIMIT 200)");
      if (!last) {
        break;
      }
      database_.execute(
          "DELETE FROM product_summaries WHERE product_id IN (SELECT product_id FROM stale_products WHERE "
          "product_id <= ?)",
          *last);
      database_.execute(R"(
          INSERT INTO product_summaries SELECT live.* FROM stale_products stale
          CROSS JOIN private_live_products live ON live.product_id = stale.product_id
          WHERE stale.product_id <= ? AND category IS NOT NULL)",
                        *last);
      database_.execute("DELETE FROM stale_products WHERE product_id <= ?", *last);
    }
    transaction.commit();
    sleep_for(10ms, stop);  // So that a waiting writer gets the lock.
  }
}

}  // namespace pricefeed
