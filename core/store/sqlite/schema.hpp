#pragma once

#include <cstdint>
#include <functional>

#include "store/sqlite/online_offers.hpp"

namespace pricefeed {

class Database;

// The last of these leaves out the offers that their product leads to: its part number is theirs.
inline constexpr const char* create_shelf_indexes =
    "CREATE INDEX IF NOT EXISTS heads_by_product ON heads (shelf, product_id) WHERE product_id IS NOT NULL;"
    "CREATE INDEX IF NOT EXISTS heads_by_gtin ON heads (shelf, " GTIN_TEXT ") WHERE " GTIN_TEXT
    " IS NOT NULL;"
    "CREATE INDEX IF NOT EXISTS heads_by_part ON heads (shelf, part_key) WHERE " HAS_LOOSE_PART;
inline constexpr const char* drop_shelf_indexes =
    "DROP INDEX heads_by_product; DROP INDEX heads_by_gtin; DROP INDEX heads_by_part";

/// The format that this release reads and writes.
inline constexpr std::int64_t format_version = 2;

/// The database's format; 0 for one that is still blank.
std::int64_t format_of(Database& database);

/// Brings a blank database, or one of an earlier format, to today's in one transaction. `complete` is called
/// last within it.
void bring_up_to_date(
    Database& database, const std::function<void()>& complete = [] {});

void create_views(Database& database);

/// Changes the tables from that format to today's, step by step. The caller has begun a transaction, and
/// makes the views and the shelves' indexes anew.
void migrate(Database& database, std::int64_t from);

}  // namespace pricefeed
