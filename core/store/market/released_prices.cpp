#include "store/market/released_prices.hpp"

#include "rules/guard/market_policy.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

void ReleasedPrices::add(FeedKey feed, std::string_view id, std::string_view product, Money price,
                         RunId run) {
  database_.execute("INSERT OR REPLACE INTO released_prices VALUES (?, ?, ?, ?, ?)", feed, id, product, price,
                    run);
}

void ReleasedPrices::remove(FeedKey feed, std::string_view id, Money price) {
  database_.execute("DELETE FROM released_prices WHERE feed = ? AND id = ? AND price = ?", feed, id, price);
}

bool ReleasedPrices::covers(FeedKey feed, std::string_view id, std::string_view product, Money price,
                            const Rollbacks& rollbacks) {
  Rows rows = database_.query(R"(
      SELECT price, run FROM released_prices WHERE feed = ? AND id = ?
        AND (product_id = ? OR product_id IN (SELECT product_id FROM made_products)))",
                              feed, id, product);
  Money released;
  for (RunId run = 0; rows.next(released, run);) {
    if (is_much_the_same(released, price) && !rollbacks.is_undone(run)) {
      return true;
    }
  }
  return false;
}

}  // namespace pricefeed
