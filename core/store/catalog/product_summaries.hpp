#pragma once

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

  /// It is called inside the write transaction that makes the change. An empty id is passed over.
  void mark(std::vector<std::string_view> products);
  void mark_all_of(FeedKey shop);

  /// Refreshes some of the stale products, in one transaction. Returns false if there were none.
  bool refresh_some();
};

}  // namespace pricefeed
