#pragma once

#include <cstdint>
#include <functional>

namespace pricefeed {

class Database;

/// The format that this release reads and writes.
inline constexpr std::int64_t format_version = 3;

/// The database's format; 0 for one that is still blank.
std::int64_t format_of(Database& database);

/// Brings a blank database, or one of an earlier format, to today's in one transaction. `complete` is called
/// last within it.
void bring_up_to_date(
    Database& database, const std::function<void()>& complete = [] {});

void create_missing_tables(Database& database);
void create_views(Database& database);

/// Changes the tables from that format to today's, step by step. The caller has begun a transaction, and
/// makes the views anew.
void migrate(Database& database, std::int64_t from);

/// The step to format 3. Format 1 had no prior prices, so after it they are worked out and not copied.
void migrate_to_3(Database& database, bool has_prior_prices);

}  // namespace pricefeed
