#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/memory/hash.hpp"
#include "base/memory/large_array.hpp"

namespace pricefeed {

/// Finds rows of a table by a hash of their key, in eight bytes a bucket. The caller keeps the rows and
/// compares the keys, which is what lets millions of offers fit where a node-based map would not.
class HashIndex {
 public:
  using Row = std::uint32_t;

  void reserve(std::size_t rows) {
    std::size_t size = buckets_.size();
    while (size * 3 < rows * 4) {
      size *= 2;
    }
    if (size > buckets_.size()) {
      for (const Bucket& bucket : std::exchange(buckets_, LargeArray<Bucket>(size, {}))) {
        if (bucket.row != vacant) {
          place(bucket);
        }
      }
    }
  }

  void insert(Hash hash, Row row) {
    reserve(++rows_);
    place({static_cast<std::uint32_t>(hash), row});
  }

  /// Inserts each of the rows below `count` for which `hash_of_row` gives a hash, with the waits for memory
  /// overlapped.
  template <class HashOfRow>
  void insert_all(Row count, const HashOfRow& hash_of_row) {
    reserve(rows_ + count);
    std::array<std::optional<Hash>, prefetch_distance> ahead;
    for (std::size_t row = 0; row < count + ahead.size(); ++row) {
      std::optional<Hash>& hash = ahead[row % ahead.size()];
      if (hash) {
        ++rows_;
        place({static_cast<std::uint32_t>(*hash), static_cast<Row>(row - ahead.size())});
      }
      hash = row < count ? hash_of_row(static_cast<Row>(row)) : std::nullopt;
      prefetch(hash.value_or(0));
    }
  }

  void prefetch(Hash hash) const { fetch_ahead(&buckets_[wrap(static_cast<std::uint32_t>(hash))]); }

  /// The first row with this hash that `accepts` takes.
  template <class Predicate>
  std::optional<Row> find(Hash hash, const Predicate& accepts) const {
    const auto tag = static_cast<std::uint32_t>(hash);
    for (std::size_t at = wrap(tag); buckets_[at].row != vacant; at = wrap(at + 1)) {
      if (buckets_[at].tag == tag && accepts(buckets_[at].row)) {
        return buckets_[at].row;
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr Row vacant = ~Row{0};

  struct Bucket {
    std::uint32_t tag = 0;
    Row row = vacant;
  };

  std::size_t wrap(std::size_t position) const { return position & (buckets_.size() - 1); }

  void place(Bucket bucket) {
    std::size_t at = wrap(bucket.tag);
    while (buckets_[at].row != vacant) {
      at = wrap(at + 1);
    }
    buckets_[at] = bucket;
  }

  LargeArray<Bucket> buckets_{16, {}};
  std::size_t rows_ = 0;
};

}  // namespace pricefeed
