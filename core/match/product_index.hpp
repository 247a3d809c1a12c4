#pragma once

#include <deque>
#include <string_view>

#include "model/hash_index.hpp"
#include "model/match.hpp"
#include "model/text_pool.hpp"

namespace pricefeed {

/// Which products each key names, for as much of the catalogue as is needed.
class ProductIndex {
 public:
  /// Each pair is added once.
  void add(MatchKey key, std::string_view product);

  bool contains(MatchKey key) const;
  bool contains(MatchKey key, std::string_view product) const;
  bool empty() const { return entries_.empty(); }

  /// By GTIN, then by brand and part number. The product's text is valid until the next `add`.
  Match match(MatchKeys keys) const;

  /// Calls `visit(key, product)` in the order of the keys.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Entry& entry : sorted()) {
      visit(entry.key, products_[entry.product]);
    }
  }

  /// Calls `visit(product)` for each that the key names.
  template <class Visit>
  void for_each_named(MatchKey key, const Visit& visit) const {
    find(key, [&](std::string_view product) {
      visit(product);
      return false;
    });
  }

 private:
  struct Entry {
    MatchKey key;
    TextPool::Ref product;
  };

  /// Stops at the first of the key's products that `accepts` takes.
  template <class Predicate>
  bool find(MatchKey key, const Predicate& accepts) const {
    const auto is_it = [&](HashIndex::Row row) {
      return entries_[row].key == key && accepts(products_[entries_[row].product]);
    };
    return key != 0 && index_.find(hash_of_key(key), is_it).has_value();
  }

  static Hash hash_of_key(MatchKey key) { return (static_cast<Hash>(key) * 0x9E3779B97F4A7C15) >> 32; }
  std::vector<Entry> sorted() const;

  std::deque<Entry> entries_;
  TextPool products_;
  HashIndex index_;
};

/// What a new catalogue does to the stored keys.
struct KeyChanges {
  ProductIndex added;
  ProductIndex removed;

  bool empty() const { return added.empty() && removed.empty(); }
  bool touches(MatchKey key) const { return added.contains(key) || removed.contains(key); }
};

}  // namespace pricefeed
