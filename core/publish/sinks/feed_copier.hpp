#pragma once

#include "memory/large_array.hpp"
#include "publish/sinks/site_database.hpp"
#include "store/records/timeline.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Sends one feed's records to a site's database. It lives within one snapshot of the store.
class FeedCopier {
 public:
  FeedCopier(Store& store, const FeedState& feed, SiteDatabase& target)
      : store_(store), feed_(feed), target_(target), timeline_(store, feed, system_now()) {}

  /// The target has nothing of the shop.
  void copy_all();

  /// Sends those of the versions that are current. The target has all that was committed up to that position.
  void copy_changes(LargeArray<VersionId>& versions, Position sent_until);

 private:
  void send(const Standing& head, Match match, SiteDatabase::Known known);
  void send_former_articles(Position after);

  Store& store_;
  const FeedState& feed_;
  SiteDatabase& target_;
  Timeline timeline_;
  Version version_;  ///< The one at hand.
};

}  // namespace pricefeed
