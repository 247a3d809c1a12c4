#pragma once

#include <string_view>

#include "base/memory/hash_index.hpp"
#include "base/memory/text_pool.hpp"
#include "model/match.hpp"

namespace pricefeed {

/// Which products each key names, for as much of the catalogue as is needed.
class ProductIndex {
 public:
  /// Each pair is added once, and is found only after `seal`.
  void add(MatchKey key, std::string_view product, const Size& size = {});
  void seal();

  bool contains(MatchKey key) const { return !named_by(key).empty(); }
  bool contains(MatchKey key, std::string_view product) const;
  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }

  /// Matches by a pin for the GTIN, then by the catalogue's GTINs, its brands and part numbers, and last by
  /// those of the made products. The product's text is valid until the next `add`.
  Match match(MatchKeys keys) const;

  /// The size that was added with that key.
  Size size_under(MatchKey key) const;

  /// The key that has given this match.
  MatchKey key_of(const Match& match, MatchKeys keys) const;

  /// Calls `visit(match)` for each item's `keys` in turn. A match takes three steps through scattered memory,
  /// which are started that many items ahead.
  template <class Items, class Visit>
  void match_all(const Items& items, const Visit& visit) const {
    for (std::size_t at = 0; at < items.size(); ++at) {
      for (const Depth depth : {Depth::bucket, Depth::entry, Depth::product}) {
        prefetch(items[std::min(at + static_cast<std::size_t>(depth), items.size() - 1)].keys, depth);
      }
      visit(match(items[at].keys));
    }
  }

  /// Calls `visit(key, product)` in the order of the keys.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Entry& entry : entries_) {
      visit(entry.key, products_[entry.product]);
    }
  }

  /// Calls `visit(product)` for each that the key names.
  template <class Visit>
  void for_each_named(MatchKey key, const Visit& visit) const {
    for (const Entry& entry : named_by(key)) {
      visit(products_[entry.product]);
    }
  }

 private:
  struct Entry {
    MatchKey key;
    TextPool::Ref product;
  };

  struct StatedSize {
    MatchKey key;
    Size size;
  };

  enum class Depth { bucket = 24, entry = 16, product = 8 };
  void prefetch(MatchKeys keys, Depth depth) const;

  Match match_among(MatchKeys keys) const;

  /// The entries with that key, in the order of their products.
  std::span<const Entry> named_by(MatchKey key) const;

  static Hash hash_of_key(MatchKey key) { return (static_cast<Hash>(key) * 0x9E3779B97F4A7C15) >> 32; }

  LargeArray<Entry> entries_;
  TextPool products_;
  LargeArray<StatedSize> sizes_;  ///< Apart from the entries, since most sites have none.
  HashIndex index_;               ///< Of each key's first entry.
  bool has_pins_ = false;
};

}  // namespace pricefeed
