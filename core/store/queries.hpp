#pragma once

#include <cstdint>

#include "model/version.hpp"

namespace pricefeed {

// The numbers by which the store knows a feed and a batch. No feed or batch has the number 0.
using FeedKey = std::int64_t;
using BatchId = std::int64_t;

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
