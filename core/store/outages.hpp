#pragma once

#include <vector>

#include "model/price_spans.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// The times in which offers were offline whatever their version. An empty id stands for the whole shop.
class Outages : Queries {
 public:
  using Queries::Queries;

  void add(FeedKey feed, std::string_view id, Outage outage);

  /// Ends the offer's open outage, which is that of a block.
  void end(FeedKey feed, std::string_view id, Time time);

  bool has_any(FeedKey feed);

  /// The offer's and its shop's.
  std::vector<Outage> of(FeedKey feed, std::string_view id);
};

}  // namespace pricefeed
