#pragma once

#include <optional>
#include <vector>

#include "model/report.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// A time in which something was wrong with a feed.
struct Incident {
  std::string code;
  std::string message;  ///< The newest.
  Time since;
  std::optional<Time> until;
};

class Incidents : Queries {
 public:
  using Queries::Queries;

  /// An import that is not accepted opens an incident, which ends with the next one that is accepted or has
  /// another cause.
  void note_import(FeedKey feed, const Report& report);
  /// Opens and ends incidents so that each stored alert that no import raises has one.
  void follow_alerts(Time now);
  /// Those that were open at that time or later, the oldest first.
  std::vector<Incident> since(FeedKey feed, Time time);
  void prune(FeedKey feed, Time ended_before);
};

}  // namespace pricefeed
