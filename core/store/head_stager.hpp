#pragma once

#include <cstdint>
#include <span>

#include "store/records.hpp"

namespace pricefeed {

/// The heads of a feed's first commit, which are written already and which no query sees yet.
struct StagedHeads {
  std::int64_t shelf = 0;
  std::int64_t offers = 0;
  std::int64_t matched = 0;
};

/// Inserts new heads. A million of them take seconds because of their indexes, so a large shop's first heads
/// are staged in short transactions, and its commit only adopts them.
class HeadStager : Queries {
 public:
  HeadStager(Store& store, FeedKey feed) : Queries(store), feed_(feed) {}

  /// Whether it is quicker to write so many heads without indexes, and to index the whole site afterwards.
  bool outnumber_the_site(std::int64_t heads);

  /// Whether the feed has never had heads.
  bool is_first_commit();

  /// The shelf for a feed of that size. This and `insert` are called inside a write transaction.
  std::int64_t find_shelf(std::int64_t heads);
  void insert(std::span<const Head> heads, std::int64_t shelf);

  /// Stages `count` heads for a feed that has none. The caller holds the feed's lock.
  StagedHeads stage(std::size_t count, const std::function<Head(std::size_t)>& head_at);

  /// Removes the heads that were staged and never adopted.
  void discard();

 private:
  FeedKey feed_;
};

}  // namespace pricefeed
