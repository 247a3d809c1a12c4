#pragma once

namespace pricefeed {

class Database;
class Store;

/// The base of each group of queries. Only these get at the connection, so all SQL stays in this folder.
class Queries {
 public:
  explicit Queries(Store& store);

 protected:
  Store& store_;
  Database& database_;
};

}  // namespace pricefeed
