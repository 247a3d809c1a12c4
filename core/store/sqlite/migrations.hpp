#pragma once

#include <cstdint>

namespace pricefeed {

class Database;

/// Changes the tables from that format to today's, step by step. The caller has begun a transaction, and
/// makes the views anew.
void migrate(Database& database, std::int64_t from);

}  // namespace pricefeed
