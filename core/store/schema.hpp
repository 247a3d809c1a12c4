#pragma once

namespace pricefeed {

class Database;

inline constexpr const char* product_index =
    "CREATE INDEX heads_by_product ON heads (product_id) WHERE product_id IS NOT NULL";

/// False for a database that is still blank. Throws UnknownFormat for one that a later release wrote.
bool has_schema(Database& database);

void create_schema(Database& database);

}  // namespace pricefeed
