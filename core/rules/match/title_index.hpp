#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/memory/large_array.hpp"
#include "base/memory/text_pool.hpp"
#include "rules/match/title.hpp"

namespace pricefeed {

/// The catalogue's titles, inverted. Once it is sealed, threads may share it.
class TitleIndex {
 public:
  using Row = std::uint32_t;
  /// Which of its fields a product has.
  struct Filled {
    bool gtin = false;
    bool brand = false;
    bool mpn = false;
  };

  /// Throws std::length_error past sixteen million.
  void add(std::string_view product, std::string_view words, Filled filled);
  /// Adds an article's words, and makes its brand known.
  void add(std::string_view product, const Article& article, const BrandAliases& aliases, bool has_gtin);
  /// `words` are `searchable`.
  void add_brand(std::string words);
  void seal();
  std::size_t size() const { return entries_.size(); }

  std::string_view product(Row row) const { return texts_[entries_[row].product]; }
  std::string_view words(Row row) const { return texts_[entries_[row].words]; }
  Filled filled(Row row) const { return entries_[row].filled; }

  /// The products that share most of its rarer keys, the best first.
  std::vector<Row> candidates(const Title& title, std::size_t most,
                              const std::function<bool(Row)>& is_wanted = nullptr) const;

  /// Whether these words, run together, are a known brand.
  bool is_brand(std::string_view text) const { return !brands_.empty() && brands_.contains(hash_of(text)); }

  /// From 1 for a word that one product has, towards 0 for one that all have. 0 for one that none has.
  float rarity(std::string_view word) const;

  /// The same for one of a title's keys, but 1 for a key that no product has.
  float rarity_of_key(Hash key) const {
    return rarity_among(std::max<std::size_t>(1, postings_of(key).size()));
  }

 private:
  struct Entry {
    TextPool::Ref product;
    TextPool::Ref words;
    Filled filled;
  };

  /// A row, and below it eight more bits of the key's hash. The keys themselves are not kept.
  using Posting = std::uint32_t;

  template <class Visit>
  void for_each_key(const Visit& visit) const;
  std::size_t bucket_of(Hash key) const { return (key >> 8) & (starts_.size() - 2); }
  std::span<const Posting> postings_of(Hash key) const;
  float rarity_among(std::size_t products) const;

  LargeArray<Entry> entries_;
  TextPool texts_;
  LargeArray<std::uint32_t> starts_;  ///< Of each bucket's postings, and their end.
  LargeArray<Posting> postings_;
  std::unordered_set<Hash> brands_;
};

}  // namespace pricefeed
