#pragma once

#include <cstdint>

#include "model/placement.hpp"

namespace pricefeed {

/// The versions that one commit writes. They take their ids from a range that it has reserved.
struct Batch {
  BatchId id = 0;
  VersionId first = 0;
  VersionId end = 0;
};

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
