#pragma once

#include "publish/sinks/postgresql/connection.hpp"

namespace pricefeed {

/// Creates or migrates the schema, and makes it the connection's search path.
void prepare_postgres_schema(PostgresConnection& connection, const std::string& schema);

// The first offers and products are copied into tables without indexes, which takes half the time.
inline constexpr const char* create_offer_indexes = R"sql(
ALTER TABLE private_offers ADD PRIMARY KEY (shop, id);
CREATE INDEX private_offers_by_product ON private_offers (product_id) WHERE product_id IS NOT NULL;
CREATE INDEX private_offers_by_gtin ON private_offers (gtin) WHERE gtin IS NOT NULL;
CREATE INDEX private_odd_offers ON private_offers (shop) WHERE NOT is_removed AND (offline <> 0 OR lingers_until IS NOT NULL))sql";
inline constexpr const char* drop_offer_indexes = R"sql(
ALTER TABLE private_offers DROP CONSTRAINT private_offers_pkey;
DROP INDEX private_offers_by_product, private_offers_by_gtin, private_odd_offers)sql";

}  // namespace pricefeed
