#pragma once

#include <functional>
#include <string_view>

#include "model/offer.hpp"
#include "store/feeds/feeds.hpp"
#include "store/queries.hpp"

namespace pricefeed {

class Published : Queries {
 public:
  using Visit = std::function<void(const PublishedOffer&)>;

  using Queries::Queries;

  /// Visits offers by shop and id. An empty `shop` stands for all, and then the caller needs a snapshot.
  void for_each(std::string_view shop, const Visit& visit);
  void for_each_of_product(std::string_view product, const Visit& visit);

  /// How many of the feed's offers or products are online.
  std::int64_t count(const FeedState& feed);
};

}  // namespace pricefeed
