#pragma once

namespace pricefeed {

class Database;

/// False for a database that is still blank. Throws UnknownFormat for one that a later release wrote.
bool has_schema(Database& database);

void create_schema(Database& database);

}  // namespace pricefeed
