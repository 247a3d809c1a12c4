#pragma once

#include <string_view>

#include "store/queries.hpp"
#include "store/records/rollbacks.hpp"

namespace pricefeed {

/// The prices that an operator has called right for an offer on a product, whatever the other shops ask.
class ReleasedPrices : Queries {
 public:
  using Queries::Queries;

  /// A rollback of `run` takes the release back.
  void add(FeedKey feed, std::string_view id, std::string_view product, Money price, RunId run);
  void remove(FeedKey feed, std::string_view id, Money price);

  /// Whether a price much like this one was released. A release on a made product goes with the offer.
  bool covers(FeedKey feed, std::string_view id, std::string_view product, Money price,
              const Rollbacks& rollbacks);
};

}  // namespace pricefeed
