#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "store/queries.hpp"
#include "time/time.hpp"

namespace pricefeed {

/// A reader's place: first in a snapshot of the records, if it wants one, and then in the commits.
struct Cursor {
  static constexpr VersionId past_all = std::numeric_limits<VersionId>::max();

  static std::optional<Cursor> parse(std::string_view text);
  std::string str() const;

  /// What the text of every cursor of that epoch starts with.
  static std::string start_in(std::int64_t epoch) { return std::to_string(epoch) + "."; }

  /// All commits up to this one are dealt with, or will be by the snapshot.
  Position settled() const { return std::max(start, version == past_all ? position : position - 1); }

  std::int64_t epoch = 0;
  std::int64_t scope = 0;  ///< Tells which feed it is for.
  Position start = 0;      ///< The last commit when the reader began.
  Time from{};             ///< Of the commits up to `start`, those from before this are left out.
  Position position = 0;
  VersionId version = past_all;  ///< The last that was read at that position.
  bool in_snapshot = false;
  FeedKey snapshot_feed = 0;
  std::string snapshot_id{};  ///< The last that was read.
};

}  // namespace pricefeed
