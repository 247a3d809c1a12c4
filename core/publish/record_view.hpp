#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "store/store.hpp"

namespace pricefeed {

/// A version of a record as other systems get it. An offer is as the view has it, and counts as deleted for
/// as long as it is not there.
struct RecordVersion {
  std::string feed;
  std::string id;
  std::int64_t number = 0;
  Time stamp{};
  std::string payload{};       ///< JSON; empty when it is deleted.
  std::string_view offline{};  ///< Why an offer that its shop still has is not published.
  std::optional<Sale> sale{};  ///< Only in a history, where the payload has the price at the timestamp.
};

std::string to_json(const RecordVersion& version);

/// Shows stored records as other systems get them. It lives within one transaction.
class RecordView {
 public:
  RecordView(Store& store, Time now) : store_(store), now_(now) {}

  const FeedState& feed(FeedKey key);

  /// The current version as it would be published now, and a replaced one as it was when it was new.
  RecordVersion show(FeedKey key, const Version& version, const Head& head, Time stamp);

  std::optional<RecordVersion> newest(FeedKey key, const std::string& id);

  /// The current one is as `newest` gives it, and any other as in the history.
  std::optional<RecordVersion> numbered(FeedKey key, const std::string& id, std::int64_t number);

  /// A record's kept versions, the oldest first, each at the price of its time. Nothing if they are too
  /// large.
  std::optional<std::deque<RecordVersion>> history(FeedKey key, const std::string& id,
                                                   std::size_t most_bytes);

 private:
  /// Visits the versions from the current one back, and then those that arrived late.
  void for_each_version(FeedKey key, const std::string& id,
                        const std::function<void(RecordVersion, bool is_late)>& visit);
  RecordVersion show_at(Time time, FeedKey key, const Version& version, const Head& head, Time stamp);

  Store& store_;
  Time now_;
  std::map<FeedKey, FeedState> feeds_;
};

}  // namespace pricefeed
