#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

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
};

std::string to_json(const RecordVersion& version);

/// Is used within one transaction.
class RecordView {
 public:
  RecordView(Store& store, Time now) : store_(store), now_(now) {}

  const FeedState& feed(FeedKey key);

  /// As it would be published now, under that head.
  RecordVersion show(FeedKey key, const Version& version, const StoredHead& head, Time stamp);

  std::optional<RecordVersion> newest(FeedKey key, const std::string& id);

  /// All that are kept, the oldest first. The replaced ones are as they were when they were new.
  std::vector<RecordVersion> history(FeedKey key, const std::string& id);

 private:
  RecordVersion show_at(Time time, FeedKey key, const Version& version, const StoredHead& head, Time stamp);

  Store& store_;
  Time now_;
  std::map<FeedKey, FeedState> feeds_;
};

}  // namespace pricefeed
