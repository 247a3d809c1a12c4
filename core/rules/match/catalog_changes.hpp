#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rules/match/product_index.hpp"

namespace pricefeed {

/// What a new catalogue does to the stored keys, and to the products that offers have without a key.
struct CatalogChanges {
  /// The keys are sorted. A key whose size changes is removed and added again.
  void note_keys(std::string_view product, const std::vector<MatchKey>& before, const Size& size_before,
                 const std::vector<MatchKey>& after, const Size& size) {
    const auto add_missing = [&](ProductIndex& index, const auto& keys, const auto& missing_from) {
      for (const MatchKey key : keys) {
        if (size != size_before || !std::ranges::binary_search(missing_from, key)) {
          index.add(key, product, size);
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

  bool touches(MatchKeys keys) const {
    const auto has_changed = [&](MatchKey key) { return added.contains(key) || removed.contains(key); };
    return has_own_keys ? std::ranges::any_of(deciding_keys(keys), has_changed)
                        : has_changed(keys.gtin) || has_changed(keys.part);
  }
  std::optional<std::string_view> successor_of(std::string_view product) const {
    const auto found = successors.find(product);
    return found != successors.end() ? std::optional<std::string_view>(found->second) : std::nullopt;
  }
  bool can_move_offers() const { return !added.empty() || !removed.empty() || !altered.empty(); }
  bool empty() const {
    return !can_move_offers() && !has_new_products && adopted.empty() && successors.empty();
  }

  ProductIndex added;
  ProductIndex removed;
  std::set<std::string, std::less<>> altered;  ///< The products that are gone, or have another title or code.
  std::set<std::string, std::less<>> gone;     ///< Also those whose id now stands for another article.
  /// For each made product that is gone, the product to which its offers go.
  std::map<std::string, std::string, std::less<>> successors;
  std::vector<std::string> adopted;  ///< Made products whose id the catalogue itself now has.
  bool has_own_keys = false;         ///< Some keys are those of made products or of pins.
  bool has_new_products = false;
  bool has_categories = false;
};

}  // namespace pricefeed
