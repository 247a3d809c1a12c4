#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "publish/sinks/postgresql/copy_buffer.hpp"
#include "publish/sinks/postgresql/schema.hpp"
#include "publish/sinks/site_database.hpp"

namespace pricefeed {

namespace {

#define PRICE_COLUMNS                                                                                       \
  "is_removed, offline, product_id, matched_by, price, regular_price, sale_price, sale_start, sale_end, "   \
  "currency, shipping, stock, availability, delivery_time, condition, seller, lingers_until, prior_price, " \
  "prior_in_sale, prior_after_sale, spans"

// Changes are copied into these, and merged at the commit.
constexpr const char* session_setup = R"sql(
SET jit = off; SET work_mem = '64MB'; SET maintenance_work_mem = '256MB';
SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
CREATE TEMP TABLE new_offers (LIKE private_offers) ON COMMIT DELETE ROWS;
CREATE TEMP TABLE new_old_prices (LIKE private_old_prices) ON COMMIT DELETE ROWS;
CREATE TEMP TABLE new_products (LIKE private_products) ON COMMIT DELETE ROWS;
CREATE TEMP TABLE new_moves (LIKE private_moves) ON COMMIT DELETE ROWS;
CREATE TEMP TABLE changed_products (product_id text COLLATE "C") ON COMMIT DELETE ROWS;
CREATE TEMP TABLE new_prices ON COMMIT DELETE ROWS AS SELECT shop, id, )sql" PRICE_COLUMNS
                                      " FROM private_offers LIMIT 0";

constexpr const char* merge_offers = R"sql(
ANALYZE new_offers;
WITH old AS (DELETE FROM private_offers o USING new_offers n WHERE (o.shop, o.id) = (n.shop, n.id) RETURNING o.product_id)
INSERT INTO changed_products SELECT * FROM old UNION ALL SELECT product_id FROM new_offers;
INSERT INTO private_offers SELECT * FROM new_offers)sql";

constexpr const char* merge_prices = R"sql(
ANALYZE new_prices;
INSERT INTO changed_products SELECT unnest(ARRAY[o.product_id, n.product_id]) FROM new_prices n JOIN private_offers o USING (shop, id);
UPDATE private_offers o SET ()sql" PRICE_COLUMNS ") = (SELECT " PRICE_COLUMNS R"sql( FROM (SELECT n.*) n)
FROM new_prices n WHERE (o.shop, o.id) = (n.shop, n.id))sql";

constexpr const char* merge_old_prices = R"sql(
DELETE FROM private_old_prices o USING new_old_prices n WHERE (o.shop, o.id, o.server) = (n.shop, n.id, n.server);
INSERT INTO private_old_prices SELECT * FROM new_old_prices)sql";

// All servers have the same catalogue, so they take turns, and the second finds nothing to change.
constexpr const char* merge_products = R"sql(
WITH changed AS (
  INSERT INTO private_products AS p SELECT * FROM new_products ON CONFLICT (product_id)
  DO UPDATE SET (product_id, is_removed, title, brand, category, gtin, image, description, extra, content, content_unit, family_id)
    = (SELECT excluded.*)
  WHERE p IS DISTINCT FROM excluded RETURNING product_id)
INSERT INTO changed_products SELECT * FROM changed)sql";

constexpr const char* merge_moves = R"sql(
INSERT INTO private_moves SELECT * FROM new_moves
ON CONFLICT (product_id) DO UPDATE SET (moved_to, server) = (excluded.moved_to, excluded.server))sql";

constexpr const char* merge_summaries = R"sql(
BEGIN ISOLATION LEVEL REPEATABLE READ;
INSERT INTO changed_products (SELECT product_id FROM private_stale_products ORDER BY 1 LIMIT 20000)
  UNION (SELECT product_id FROM private_summaries WHERE valid_until <= floor(date_part('epoch', now()))::bigint LIMIT 20000);
ANALYZE changed_products;
DELETE FROM private_stale_products WHERE product_id IN (TABLE changed_products);
DELETE FROM private_summaries WHERE product_id IN (TABLE changed_products);
INSERT INTO private_summaries SELECT * FROM private_live_products WHERE product_id IN (TABLE changed_products) AND category IS NOT NULL;
WITH clock (midnight) AS (SELECT floor(date_part('epoch', now()))::bigint / 86400 * 86400), days AS (
  SELECT product_id, currency, midnight, min(ARRAY[rank, price]) FILTER (WHERE since < midnight AND until >= midnight) AS before,
    min(rank) FILTER (WHERE since <= now AND until > now) AS rank
  FROM private_price_spans, clock WHERE product_id IN (TABLE changed_products) AND rank IS NOT NULL GROUP BY 1, 2, 3)
UPDATE private_summaries s SET (dropped_on, previous_price) = (midnight / 86400, before[2] / 1e4::float8) FROM days d
WHERE (s.product_id, s.currency) = (d.product_id, d.currency) AND before[1] = rank AND lowest_price < before[2] / 1e4::float8;
COMMIT)sql";

std::optional<std::int64_t> or_null(std::int64_t number) {
  return number != 0 ? std::optional(number) : std::nullopt;
}

std::string seconds_text(Time time) {
  return std::to_string(time.time_since_epoch().count());
}

/// A pooler in transaction mode lends one server process to several clients, so no lock or temporary table
/// would last.
void refuse_shared_sessions(PostgresConnection& connection, const SinkOptions& options,
                            const std::stop_token& stop) {
  const auto process_of = [](PostgresConnection& one) {
    return one.run("SELECT pg_backend_pid()").at(0).at(0);
  };
  const std::string process = process_of(connection);
  if (process == std::to_string(connection.announced_process())) {
    return;
  }
  PostgresConnection other(options.url, options.timeout, stop);
  other.run("BEGIN");
  if (process_of(other) == process || process_of(connection) != process) {
    throw std::runtime_error(
        "its url leads to a pooler in transaction mode. Connect to PostgreSQL itself, or to a pool in "
        "session mode.");
  }
  other.run("COMMIT");
}

class PostgresDatabase final : public SiteDatabase {
 public:
  PostgresDatabase(const SinkOptions& options, std::string server, const std::stop_token& stop)
      : connection_(options.url, options.timeout, stop),
        server_(std::move(server)),
        lock_space_("pricefeed " + options.schema) {
    refuse_shared_sessions(connection_, options, stop);
    prepare_postgres_schema(connection_, options.schema);
    if (!try_lock("server " + server_)) {
      throw WordedError(
          "another connection writes to that schema as the server {}. Give each installation its own name in "
          "`server`.",
          server_);
    }
    connection_.run(session_setup);
  }

  void adopt_former_names(std::int64_t installation, const std::string& cursor_start) override {
    for (const auto& row : connection_.run("SELECT server FROM private_servers WHERE server <> $1 AND "
                                           "installation = $2 AND starts_with(cursor, $3)",
                                           {server_, std::to_string(installation), cursor_start})) {
      // A name that is in use is that of a copy of this installation.
      if (try_lock("server " + row[0])) {
        connection_.run(R"sql(
          WITH shops AS (UPDATE private_shops SET server = $1 WHERE server = $2),
            moves AS (UPDATE private_moves SET server = $1 WHERE server = $2),
            days AS (UPDATE private_old_prices SET server = $1 WHERE server = $2 AND shop NOT IN (
              SELECT shop FROM private_old_prices WHERE server = $1))
          DELETE FROM private_servers WHERE server = $2)sql",
                        {server_, row[0]});
        unlock("server " + row[0]);
      }
    }
  }

  State begin() override {
    const auto number = [](const std::string& text) { return parse_integer(text).value(); };
    const auto time = [&](const std::string& text) { return Time(Seconds(number(text))); };
    State state;
    connection_.run("BEGIN ISOLATION LEVEL READ COMMITTED");
    for (const auto& row :
         connection_.run("SELECT cursor, installation FROM private_servers WHERE server = $1", {server_})) {
      state = {row[0], number(row[1]), {}};
    }
    for (const auto& row : connection_.run("SELECT * FROM private_shops")) {
      state.shops[row[0]] = {row[1],       row[2] == "t", row[3],       number(row[4]),
                             time(row[5]), time(row[6]),  time(row[7]), row[8] == "t"};
    }
    // The lock is taken before any other, so that two first servers cannot wait for each other.
    is_first_ = state.shops.empty() && state.cursor.empty() &&
                connection_.run("LOCK private_offers, private_products; SELECT FROM private_servers").empty();
    if (is_first_) {
      connection_.run(drop_offer_indexes);
    }
    return state;
  }

  void put_shop(const std::string& id, const Shop& shop, const Shop* before) override {
    const auto stored = connection_.run(
        R"sql(
        INSERT INTO private_shops AS s VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (shop) DO UPDATE
        SET (server, is_released, name, usable_offers, confirmed_at, expires_at, history_from, is_left_over) = ($2, $3, $4, $5, $6, $7, $8, $9)
        WHERE s.server = $10 AND (s.server = $2 OR s.is_released OR NOT $11) RETURNING floor(date_part('epoch', now())))sql",
        {id, server_, shop.is_released ? "t" : "f", shop.name, std::to_string(shop.usable_offers),
         seconds_text(shop.confirmed_at), seconds_text(shop.expires_at), seconds_text(shop.history_from),
         shop.is_left_over ? "t" : "f", before != nullptr ? before->server : "",
         before != nullptr && before->is_released ? "t" : "f"});
    if (stored.empty()) {
      throw WordedError("another server has just taken the shop {}", id);
    }
    // A summary lasts until the expiry that it knew of, and knows nothing of a shop that had expired.
    const Time now{Seconds(parse_integer(stored[0][0]).value())};
    if (before != nullptr && before->expires_at != shop.expires_at &&
        (shop.expires_at < before->expires_at || before->expires_at <= now)) {
      changed_shops_.push_back(id);
    }
  }

  void clear_shop(const std::string& id, const Shop* before, bool brings_history) override {
    changed_shops_.push_back(id);
    if (before == nullptr) {
      return;
    }
    connection_.allowance += std::chrono::milliseconds(before->usable_offers / 5);
    if (before->server != server_ && !brings_history) {
      connection_.run(R"sql(
          INSERT INTO private_old_prices
          SELECT shop, id, product_id, 'until ' || now(), jsonb_agg(jsonb_build_array(since / 86400, greatest(since, least(until, now + 1) - 1) / 86400, price, currency, rank))
          FROM private_price_spans WHERE shop = $1 AND rank IS NOT NULL AND since <= now AND product_id IS NOT NULL GROUP BY 1, 2, 3)sql",
                      {id});
    }
    connection_.run("DELETE FROM private_old_prices WHERE shop = $1 AND server IN ($2, $3)",
                    {id, server_, brings_history ? before->server : server_});
    connection_.run(
        "WITH old AS (DELETE FROM private_offers WHERE shop = $1 RETURNING product_id) INSERT INTO "
        "changed_products SELECT * FROM old",
        {id});
  }

  void delete_shop(const std::string& id) override {
    for (const auto& row :
         connection_.run("DELETE FROM private_shops WHERE shop = $1 AND server = $2 RETURNING usable_offers",
                         {id, server_})) {
      Shop own;
      own.server = server_;
      own.usable_offers = parse_integer(row[0]).value();
      clear_shop(id, &own, false);
    }
  }

  void put_offer(const Offer& row, Known known) override {
    CopyBuffer& table = known == Known::nothing ? offers_ : known == Known::maybe ? new_offers_ : new_prices_;
    const pricefeed::Offer& offer = row.version.offer;
    const Sale sale = offer.sale.value_or(Sale{});
    table.add(row.shop, offer.id, row.version.deleted, static_cast<std::int64_t>(row.offline),
              row.match.product, name_of(row.match.kind), offer.price, offer.regular_price,
              offer.sale ? std::optional(sale.price) : std::nullopt, sale.start, sale.end, offer.currency,
              offer.shipping, offer.stock, offer.availability, offer.delivery_time, offer.condition,
              offer.seller, row.lingers_until, row.prior_prices[0], row.prior_prices[1], row.prior_prices[2],
              row.spans);
    if (known != Known::texts) {
      table.add(offer.gtin, offer.mpn, offer.brand, offer.title, offer.url, offer.image, offer.category,
                offer.description, offer.extra, offer.variant_group, offer.variant,
                or_null(offer.content.amount_e6), or_null(static_cast<int>(offer.content.unit)),
                or_null(offer.content.count));
    }
    table.end_row();
  }

  void put_old_prices(std::string_view shop, std::string_view id, std::string_view product,
                      std::string_view days) override {
    new_old_prices_.add(shop, id, product, server_, days);
    new_old_prices_.end_row();
  }

  void put_product(const Version& product, std::string_view family) override {
    const pricefeed::Offer& values = product.offer;
    CopyBuffer& table = is_first_ ? products_ : new_products_;
    // An entry of an index has room for some 2,700 bytes.
    table.add(values.id, product.deleted, values.title, values.brand, shortened(values.category, 2000),
              std::string_view(values.gtin).substr(0, values.gtin.find('|')), values.image,
              values.description, values.extra, or_null(values.content.amount_e6),
              or_null(static_cast<int>(values.content.unit)), family);
    table.end_row();
  }

  // The moves from an earlier format have no server.
  void clear_moves() override {
    connection_.run(R"sql(
        DELETE FROM private_moves WHERE server = $1 OR server IS NULL AND NOT EXISTS (SELECT FROM private_servers WHERE server <> $1))sql",
                    {server_});
  }

  void put_move(std::string_view product, std::string_view moved_to) override {
    new_moves_.add(product, moved_to, server_);
    new_moves_.end_row();
  }

  void commit(const std::string& cursor, std::int64_t installation) override {
    products_.finish();
    const bool has_whole_shops = offers_.finish();
    if (is_first_) {
      connection_.run(create_offer_indexes);
    }
    bool has_changed = !changed_shops_.empty();
    for (const auto& [table, merge] : {std::pair{&new_offers_, merge_offers},
                                       {&new_prices_, merge_prices},
                                       {&new_old_prices_, merge_old_prices},
                                       {&new_products_, merge_products},
                                       {&new_moves_, merge_moves}}) {
      if (table->finish()) {
        if (table == &new_products_ || table == &new_moves_) {
          connection_.run("SELECT pg_advisory_xact_lock(hashtext($1), hashtext('products'))", {lock_space_});
        }
        connection_.run(merge);
        has_changed = true;
      }
    }
    if (has_changed) {
      mark_stale_products();
    }
    connection_.run(R"sql(
        INSERT INTO private_servers AS s VALUES ($1, $2, $3) ON CONFLICT (server) DO UPDATE SET (cursor, installation) = ($2, $3) WHERE s.cursor <> $2)sql",
                    {server_, cursor, std::to_string(installation)});
    connection_.run("COMMIT");
    if (has_whole_shops) {
      connection_.run(
          "ANALYZE (SKIP_LOCKED) private_shops, private_offers, private_products, private_stale_products");
    }
    connection_.allowance = {};
  }

  bool refresh_summaries() override {
    const auto has_work = [&] {
      return connection_.run(
                 "SELECT EXISTS (TABLE private_stale_products) OR EXISTS (SELECT FROM private_summaries "
                 "WHERE valid_until <= floor(date_part('epoch', now()))::bigint)")[0][0] == "t";
    };
    if (!has_work() || !try_lock("summaries")) {
      return false;
    }
    connection_.run(merge_summaries);
    unlock("summaries");
    const bool is_more_left = has_work();
    // The readers' queries would be planned for the long list that has just gone.
    if (++refreshes_ > 1 && !is_more_left) {
      connection_.run("VACUUM (ANALYZE, SKIP_LOCKED) private_stale_products, private_summaries");
    }
    refreshes_ = is_more_left ? refreshes_ : 0;
    return is_more_left;
  }

 private:
  /// The lock lasts until it is released or the connection ends.
  bool try_lock(const std::string& name) {
    return connection_.run("SELECT pg_try_advisory_lock(hashtext($1), hashtext($2))",
                           {lock_space_, name})[0][0] == "t";
  }

  void unlock(const std::string& name) {
    connection_.run("SELECT pg_advisory_unlock(hashtext($1), hashtext($2))", {lock_space_, name});
  }

  void mark_stale_products() {
    const auto shops = std::exchange(changed_shops_, {});
    if (is_first_) {
      connection_.run(
          "INSERT INTO private_stale_products SELECT product_id FROM private_products WHERE category IS NOT "
          "NULL");
      return;
    }
    if (connection_
            .run("(SELECT FROM private_products WHERE category IS NOT NULL LIMIT 1) UNION ALL (SELECT FROM "
                 "private_summaries LIMIT 1)")
            .empty()) {
      return;
    }
    for (const std::string& shop : shops) {
      connection_.run("INSERT INTO changed_products SELECT product_id FROM private_offers WHERE shop = $1",
                      {shop});
    }
    connection_.run(
        "INSERT INTO private_stale_products SELECT DISTINCT product_id FROM changed_products WHERE "
        "product_id IS NOT NULL ORDER BY 1");
  }

  PostgresConnection connection_;
  std::string server_;
  std::string lock_space_;
  bool is_first_ = false;  ///< The tables are empty, and this transaction has them to itself.
  std::vector<std::string> changed_shops_;
  int refreshes_ = 0;  ///< Since no product was stale.
  CopyBuffer offers_{connection_, "private_offers"};
  CopyBuffer products_{connection_, "private_products"};
  CopyBuffer new_offers_{connection_, "new_offers"};
  CopyBuffer new_prices_{connection_, "new_prices"};
  CopyBuffer new_old_prices_{connection_, "new_old_prices"};
  CopyBuffer new_products_{connection_, "new_products"};
  CopyBuffer new_moves_{connection_, "new_moves"};
};

}  // namespace

std::unique_ptr<SiteDatabase> connect_to_postgresql(const SinkOptions& options, const std::string& server,
                                                    const std::stop_token& stop) {
  return std::make_unique<PostgresDatabase>(options, server, stop);
}

}  // namespace pricefeed
