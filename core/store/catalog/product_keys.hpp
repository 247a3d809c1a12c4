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
  using Visit = std::function<void(MatchKey, std::string_view product, const Size&)>;

  using Queries::Queries;

  void for_each(const Visit& visit);
  void for_each_with(MatchKey key, const Visit& visit);
  std::vector<std::string> products_with(MatchKey key);

  /// All products that an offer's keys name, whoever says so.
  std::vector<std::string> products_deciding(MatchKeys keys);

  /// The size that the key's product states.
  Size size_under(MatchKey key);

  /// Whether the shops' sizes have to be compared with each other.
  bool has_open_sizes();

  /// Whether there may be keys of made products, or of pins.
  bool has_own();

  void add(MatchKey key, std::string_view product, const Size& size);
  void remove(MatchKey key, std::string_view product);

  /// The aliases that the keys were made with, in the form that BrandAliases takes.
  std::string brand_aliases();
  void set_brand_aliases(std::string_view lines);

  /// Tells imports under way that their matches may be out of date.
  void advance_generation();
};

}  // namespace pricefeed
