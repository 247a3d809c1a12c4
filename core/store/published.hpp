#pragma once

#include <functional>
#include <string_view>

#include "model/offer.hpp"
#include "store/queries.hpp"

namespace pricefeed {

class Published : Queries {
 public:
  using Visit = std::function<void(const PublishedOffer&)>;

  using Queries::Queries;

  /// Visits offers by shop and id. An empty `shop` stands for all, and then the caller needs a snapshot.
  void for_each(std::string_view shop, const Visit& visit);
  void for_each_of_product(std::string_view product, const Visit& visit);
};

}  // namespace pricefeed
