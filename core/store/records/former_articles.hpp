#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/queries.hpp"

namespace pricefeed {

/// The spans that still count for a product, although their offer has become another article or has been
/// pruned.
class FormerArticles : Queries {
 public:
  using Queries::Queries;

  struct Entry {
    SpanId ended_by = 0;  ///< The article's spans are those before this one.
    std::string product;
  };

  /// It does nothing for an offer that had no product.
  void add(SpanId ended_by, std::string_view product, FeedKey feed, std::string_view id);
  /// Returns the entry's product; empty if there is none.
  std::string remove(SpanId ended_by);

  void hand_over(std::string_view product, std::string_view successor);

  /// Has all of the feed's count as changed, as when a rollback has undone some of their spans.
  void touch(FeedKey feed);

  /// The ids of the offers whose entries have changed after that position.
  std::vector<std::string> changed_after(FeedKey feed, Position position);
  std::vector<Entry> of(FeedKey feed, std::string_view id);
};

}  // namespace pricefeed
