#pragma once

#include <functional>

#include "model/price_spans.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// The daily prices of offers whose versions have been pruned. They are kept for good.
class OldPrices : Queries {
 public:
  /// `days` is a JSON list of [first day, last day, price, currency, rank].
  using Visit = std::function<void(std::string_view id, std::string_view product, std::string_view days)>;

  using Queries::Queries;

  /// The spans come the earliest first, and after all that were added before.
  void add(std::string_view product, FeedKey feed, std::string_view id, std::span<const PriceSpan> spans);

  /// Gives the days of one product to another, and with them the history of its removed offers.
  void hand_over(std::string_view product, std::string_view successor, Time now);

  bool has_any(FeedKey feed);

  /// Visits those of one offer, or of the whole shop if `id` is empty.
  void for_each(FeedKey feed, std::string_view id, const Visit& visit);
};

}  // namespace pricefeed
