#pragma once

#include <span>

#include "import/catalog/carriers.hpp"
#include "import/catalog/catalog_edit.hpp"
#include "import/catalog/growth.hpp"
#include "import/catalog/verdicts.hpp"

namespace pricefeed {

/// Decides what becomes of the made products for some keys, and which of their offers are misfits.
class GtinProductMaker {
 public:
  /// Without `min_shops`, no product grows.
  GtinProductMaker(Store& store, std::optional<std::int64_t> min_shops, std::size_t keys, Time now,
                   Growth& growth, const std::stop_token& stop)
      : store_(store),
        min_shops_(min_shops),
        edit_(store, static_cast<std::int64_t>(keys), stop),
        now_(now),
        growth_(growth),
        stop_(stop) {}

  /// `carriers` are the offers that have the key as their GTIN, by shop.
  void tend(MatchKey key, std::span<const OfferWithGtin> carriers);
  void commit(const Clock& clock);

 private:
  using Objection = std::function<std::optional<MatchKind>(const ShopDescription&)>;

  std::vector<std::string> owners_of(MatchKey key);
  std::string product_by_part_number(std::span<const OfferWithGtin> carriers);
  void move(const MadeProduct& made, std::string successor);
  Offer settled_product(const std::string& id);
  bool grow(MatchKey gtin, const std::optional<MadeProduct>& made, std::span<const OfferWithGtin> carriers);
  void compare_sizes(MatchKey stored_key, std::span<const OfferWithGtin> carriers);
  void judge(std::span<const OfferWithGtin> carriers, const Objection& objection_to);

  Store& store_;
  std::optional<std::int64_t> min_shops_;
  CatalogEdit edit_;
  Time now_;
  Growth& growth_;
  std::stop_token stop_;
  std::vector<MatchVerdict> verdicts_;
};

}  // namespace pricefeed
