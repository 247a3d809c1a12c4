#pragma once

#include <map>
#include <unordered_map>

#include "import/place/site_titles.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// The words of the titles that have come or gone since some position: those of products, and those of the
/// offers that teach.
class TitleNews {
 public:
  /// Call these within a transaction.
  TitleNews(Store& store, Position after);
  static bool is_any_after(Store& store, Position position);

  /// Whether there is any for that shop. Its own offers teach it nothing.
  bool has_any_for(FeedKey feed) const;

  /// Whether an offer's title has enough of those words for its ranking to change. To ask that takes a tenth
  /// of the time of ranking it again.
  bool concerns(Store& store, const CatalogTitles& catalog, const Standing& offer) const;

 private:
  static constexpr FeedKey for_all = 0;

  std::unordered_map<Hash, FeedKey> keys_;  ///< Each with the one shop that it is no news to, or `for_all`.
};

/// Gathers the news once for all shops whose bookmarks are at the same position.
class NewsByPosition {
 public:
  explicit NewsByPosition(Store& store) : store_(store) {}

  const TitleNews& after(Position position) {
    const Transaction snapshot = store_.snapshot();
    return news_.try_emplace(position, store_, position).first->second;
  }

 private:
  Store& store_;
  std::map<Position, TitleNews> news_;
};

}  // namespace pricefeed
