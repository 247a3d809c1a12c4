#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "match/brand_aliases.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// An offer whose product may depend on its title.
struct OpenOffer {
  std::string id;
  VersionId version = 0;
};

/// The titles that have come or gone since some position: those of products, and those of the offers that
/// teach.
class TitleNews {
 public:
  /// Call these within a transaction.
  TitleNews(Store& store, Position after);
  static bool is_any_after(Store& store, Position position);

  /// Whether there is any for that shop. Its own offers teach it nothing.
  bool has_any_for(FeedKey feed) const;

  /// Leaves only those of a shop's offers whose titles are like one in the news. To find them takes a tenth
  /// of the time of ranking all again.
  void narrow_down(Store& store, FeedKey feed, std::vector<OpenOffer>& offers,
                   const std::stop_token& stop) const;

 private:
  BrandAliases aliases_;
  std::map<FeedKey, std::vector<std::string>> titles_;  ///< By the feed that they are from.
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
