#pragma once

#include <span>

#include "catalog/carriers.hpp"
#include "catalog/catalog_edit.hpp"
#include "catalog/growth.hpp"

namespace pricefeed {

/// Decides what becomes of the made products for some keys, in one commit.
class Gardener {
 public:
  Gardener(Store& store, bool grows, std::size_t keys, Growth& growth, const std::stop_token& stop)
      : store_(store), grows_(grows), edit_(store, static_cast<std::int64_t>(keys), stop), growth_(growth) {}

  /// `carriers` are the offers that have the key as their GTIN, by shop.
  void tend(MatchKey key, std::span<const Carrier> carriers);
  void commit(Time now);

 private:
  std::vector<std::string> owners_of(MatchKey key);
  std::string product_by_part_number(std::span<const Carrier> carriers);
  void move(const MadeProduct& made, std::string successor);
  void retire(const MadeProduct& made, const std::string& successor);
  bool grow(MatchKey gtin, const std::optional<MadeProduct>& made, std::span<const Carrier> carriers);

  Store& store_;
  bool grows_;
  CatalogEdit edit_;
  Growth& growth_;
  bool has_changed_ = false;
};

}  // namespace pricefeed
