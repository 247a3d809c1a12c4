#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "model/match.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// The keys of the catalogue's current products.
class ProductKeys : Queries {
 public:
  using Visit = std::function<void(MatchKey, std::string_view product)>;

  using Queries::Queries;

  void for_each(const Visit& visit);
  void for_each_with(MatchKey key, const Visit& visit);
  std::vector<std::string> products_with(MatchKey key);

  /// Whether there may be keys of made products, or of pins.
  bool has_own();

  void add(MatchKey key, std::string_view product);
  void remove(MatchKey key, std::string_view product);

  /// The aliases that the keys were made with, in the form that BrandAliases takes.
  std::string brand_aliases();
  void set_brand_aliases(std::string_view lines);

  /// Tells imports under way that their matches may be out of date.
  void advance_generation();
};

}  // namespace pricefeed
