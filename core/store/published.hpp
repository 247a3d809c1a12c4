#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "model/offer.hpp"
#include "store/keys.hpp"

namespace pricefeed {

/// A row of the `published_offers` view.
struct PublishedOffer {
  std::string shop;
  Offer offer;  ///< At the price that holds now, so without a sale.
  std::string product_id;
  std::string matched_by;
};

class Published {
 public:
  explicit Published(Database& database) : database_(database) {}

  /// By shop and id. An empty `shop` is all of them.
  void for_each(std::string_view shop, const std::function<void(const PublishedOffer&)>& visit);

 private:
  Database& database_;
};

}  // namespace pricefeed
