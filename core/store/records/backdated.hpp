#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/time/time.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// A version that arrived after a newer one, and so never was current.
struct LateVersion {
  std::int64_t number = 0;
  Time stamp{};
  std::string payload{};
};

/// When a sender says that a record was so, and when it arrived.
struct RecordTimes {
  static constexpr Seconds furthest_ahead = std::chrono::days(1);

  Time time{};
  Time arrived_at{};

  /// The time before which other records are back-dated. A stamp from when our own clock was ahead puts
  /// none behind it.
  Time as_of(Time now) const {
    return time > now + (arrived_at > now ? Seconds(0) : furthest_ahead) ? Time{} : time;
  }
};

/// What it takes to put records in the order of their senders' timestamps.
class Backdated : Queries {
 public:
  using Queries::Queries;

  void add(FeedKey feed, std::string_view id, const LateVersion& version, Time now);
  void for_each(FeedKey feed, std::string_view id, const std::function<void(const LateVersion&)>& visit);
  bool has_any(FeedKey feed);

  /// The number for the version that follows the one numbered `current`.
  std::int64_t next_number(FeedKey feed, std::string_view id, std::int64_t current);

  /// Notes that the record was sent again as it is, or deleted while it was not there, so that nothing
  /// older than that replaces it.
  void reassert(FeedKey feed, std::string_view id, RecordTimes stamp);
  RecordTimes last_reassertion(FeedKey feed, std::string_view id);

  void prune(FeedKey feed, Time cutoff);
};

}  // namespace pricefeed
