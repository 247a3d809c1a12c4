#pragma once

#include <set>
#include <string>
#include <vector>

#include "match/product_index.hpp"

namespace pricefeed {

/// What a new catalogue does to the stored keys, and to the products that offers have without a key.
struct CatalogChanges {
  /// Both are sorted.
  void note_keys(std::string_view product, const std::vector<MatchKey>& before,
                 const std::vector<MatchKey>& after) {
    const auto add_missing = [&](ProductIndex& index, const auto& keys, const auto& missing_from) {
      for (const MatchKey key : keys) {
        if (!std::ranges::binary_search(missing_from, key)) {
          index.add(key, product);
        }
      }
    };
    add_missing(added, after, before);
    add_missing(removed, before, after);
  }

  void seal() {
    added.seal();
    removed.seal();
  }

  bool touches(MatchKey key) const { return added.contains(key) || removed.contains(key); }
  bool can_move_offers() const { return !added.empty() || !removed.empty() || !altered.empty(); }
  bool empty() const { return !can_move_offers() && !has_new_products; }

  ProductIndex added;
  ProductIndex removed;
  std::set<std::string, std::less<>> altered;  ///< The products that are gone, or have another title or code.
  std::set<std::string, std::less<>> gone;     ///< Also those whose id now stands for another article.
  bool has_new_products = false;
  bool has_categories = false;
};

}  // namespace pricefeed
