#pragma once

#include "memory/large_array.hpp"
#include "publish/sinks/site_database.hpp"
#include "store/price_timeline.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Sends one feed's records to a site's database. It lives within one snapshot of the store.
class FeedCopier {
 public:
  FeedCopier(Store& store, const FeedState& feed, SiteDatabase& target);

  /// The target has nothing of the shop.
  void copy_all();

  /// Sends those of the versions that are current. The target has all that was committed up to that position.
  void copy_changes(LargeArray<VersionId>& versions, Position sent_until);

 private:
  void send(MatchKind kind, std::string_view product, std::optional<Time> lingers_until,
            SiteDatabase::Known known);
  void send_old_prices(std::string_view id);
  void write_spans(std::optional<Time> lingers_until);

  Store& store_;
  const FeedState& feed_;
  SiteDatabase& target_;
  PriceTimeline timeline_;
  bool has_blocks_;
  Version version_;  ///< The one at hand.
  std::string spans_;
};

}  // namespace pricefeed
