#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "store/queries.hpp"

namespace pricefeed {

/// The stored rows of `published_products`, by which a category is listed quickly. A commit only marks the
/// products that it concerns as stale. The view works those out from their offers until they are refreshed,
/// so it is never behind.
class ProductSummaries : Queries {
 public:
  using Queries::Queries;

  /// Nothing is marked until the catalogue has its first category.
  void enable();
  bool is_enabled();

  // These are called inside the write transaction that makes the change.
  void mark(std::vector<std::string_view> products);
  void mark_offer(FeedKey feed, std::string_view id);
  void mark_versions(FeedKey feed, std::span<const VersionId> versions);
  void mark_feed(FeedKey feed);

  /// Refreshes all stale products, in short transactions. Throws Interrupted.
  void refresh(const Clock& clock, const std::stop_token& stop);
};

}  // namespace pricefeed
