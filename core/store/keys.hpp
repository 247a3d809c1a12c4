#pragma once

#include <cstdint>

namespace pricefeed {

class Database;

// The store's own numbers for things. Zero is none.
using FeedKey = std::int64_t;
using BatchId = std::int64_t;
using VersionId = std::int64_t;
using Position = std::int64_t;  ///< Of a commit in the change stream.

/// The versions that one commit writes. They take their ids from a range that it has reserved.
struct Batch {
  BatchId id = 0;
  VersionId first = 0;
  VersionId end = 0;
};

}  // namespace pricefeed
