#include "store/market_holds.hpp"

#include <algorithm>

#include "store/sqlite/database.hpp"
#include "store/sqlite/online_offers.hpp"

namespace pricefeed {

#define SELECT_HOLDS "SELECT feed, id, version, product_id, prices, price, since FROM market_holds "
#define SELECT_PRICES \
  "SELECT feed, version, product_id, currency, condition, price_e4 FROM " ONLINE_OFFERS("?1")

namespace {

std::vector<OpenHold> holds_in(Rows&& rows) {
  std::vector<OpenHold> holds;
  for (OpenHold hold;
       rows.next(hold.feed, hold.id, hold.version, hold.product, hold.prices, hold.price, hold.since);) {
    holds.push_back(hold);
  }
  return holds;
}

bool next_price(Rows& rows, ListedPrice& listed) {
  std::string_view currency;
  std::string_view condition;
  const bool found =
      rows.next(listed.feed, listed.version, listed.product, currency, condition, listed.price);
  listed.basis = basis_of(currency, condition);
  return found;
}

}  // namespace

void MarketHolds::visit_prices(std::string_view product, FeedKey except, Time now,
                               const std::function<bool(const ListedPrice&)>& visit) {
  Rows rows = database_.query(SELECT_PRICES "WHERE product_id = ?2 AND feed <> ?3", now, product, except);
  for (ListedPrice listed; next_price(rows, listed) && visit(listed);) {
  }
}

void MarketHolds::scan_prices(FeedKey feed, Scope scope, Time now,
                              const std::function<void(const ListedPrice&)>& visit) {
  // The plus keeps SQLite from going through the whole site by the index.
  Rows rows =
      scope == Scope::its_products
          ? database_.query(
                SELECT_PRICES "WHERE product_id IN (SELECT product_id FROM heads WHERE feed = ?2)", now, feed)
          : database_.query(SELECT_PRICES "WHERE feed = ?2 AND +product_id IS NOT NULL", now, feed);
  for (ListedPrice listed; next_price(rows, listed);) {
    visit(listed);
  }
}

bool MarketHolds::has_any() {
  return database_.find<int>("SELECT 1 FROM market_holds INDEXED BY market_holds_by_offer WHERE is_open")
      .has_value();
}

std::vector<OpenHold> MarketHolds::all(std::optional<FeedKey> feed) {
  return holds_in(database_.query(SELECT_HOLDS "WHERE is_open AND feed BETWEEN ? AND ? ORDER BY feed, id",
                                  feed.value_or(0), feed.value_or(INT64_MAX)));
}

std::vector<OpenHold> MarketHolds::on_product(std::string_view product) {
  return holds_in(database_.query(SELECT_HOLDS "WHERE is_open AND product_id = ?", product));
}

std::optional<OpenHold> MarketHolds::of(FeedKey feed, std::string_view id) {
  const auto holds =
      holds_in(database_.query(SELECT_HOLDS "WHERE is_open AND feed = ? AND id = ?", feed, id));
  return holds.empty() ? std::nullopt : std::optional(holds.front());
}

void MarketHolds::open(const OpenHold& hold, bool was_online) {
  database_.execute(R"(
      INSERT INTO market_holds VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, NULL, 1)
      ON CONFLICT DO UPDATE SET product_id = ?4, prices = ?5, price = ?6, lifted_at = NULL, is_open = 1)",
                    hold.version, hold.feed, hold.id, hold.product, hold.prices, hold.price, hold.since,
                    was_online);
}

void MarketHolds::lift(VersionId version, Time now) {
  database_.execute("UPDATE market_holds SET lifted_at = ?, is_open = 0 WHERE version = ? AND is_open", now,
                    version);
}

void MarketHolds::close(VersionId version) {
  database_.execute("UPDATE market_holds SET is_open = 0 WHERE version = ?", version);
}

void MarketHolds::release(FeedKey feed, std::string_view id, std::string_view product, Money price,
                          std::optional<RunId> run) {
  database_.execute("INSERT OR REPLACE INTO released_prices VALUES (?, ?, ?, ?, ?)", feed, id, product, price,
                    run);
}

bool MarketHolds::is_released(FeedKey feed, std::string_view id, std::string_view product, Money price) {
  return std::ranges::any_of(database_.all<Money>(R"(
        SELECT price FROM released_prices WHERE feed = ? AND id = ?
          AND (product_id = ? OR product_id IN (SELECT product_id FROM made_products)))",
                                                  feed, id, product),
                             [&](Money released) { return is_much_the_same(released, price); });
}

std::multimap<std::string, FeedKey, std::less<>> MarketHolds::feeds_with_absurd_changes() {
  std::multimap<std::string, FeedKey, std::less<>> feeds;
  Rows rows = database_.query(
      "SELECT product_id, feed FROM heads INDEXED BY withheld_heads WHERE withheld AND product_id IS NOT "
      "NULL");
  for (std::pair<std::string, FeedKey> one; rows.next(one.first, one.second);) {
    feeds.insert(one);
  }
  return feeds;
}

}  // namespace pricefeed
