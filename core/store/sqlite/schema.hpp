#pragma once

#include <cstdint>

namespace pricefeed {

class Database;

inline constexpr const char* product_index =
    "CREATE INDEX heads_by_product ON heads (product_id) WHERE product_id IS NOT NULL";

/// The format that this release reads and writes.
inline constexpr std::int64_t format_version = 2;

/// The database's format; 0 for one that is still blank.
std::int64_t format_of(Database& database);

/// Brings a blank database, or one of an earlier format, to today's in one transaction.
void bring_up_to_date(Database& database);

/// Changes the tables from that format to today's, step by step. The caller has begun a transaction, and
/// makes the views anew.
void migrate(Database& database, std::int64_t from);

}  // namespace pricefeed
