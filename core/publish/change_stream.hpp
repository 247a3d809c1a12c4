#pragma once

#include <limits>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/time/time.hpp"
#include "publish/record_view.hpp"
#include "store/queries.hpp"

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

/// A cursor from which the stream cannot go on without a gap.
class StaleCursor : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What a reader wants of the stream.
struct StreamFilter {
  std::set<std::string> feeds{};  ///< None for all.
  std::optional<std::set<std::string>> ids{};
  bool every_version = false;  ///< Else only each record's newest is given.
  std::size_t limit = 1000;
};

struct ChangePage {
  std::vector<RecordVersion> changes{};
  Cursor cursor{};
  bool more = false;  ///< False once the reader has caught up.
};

/// Starts with the records that have changed since `from`, or with a snapshot of them all.
Cursor open_stream(Store& store, const StreamFilter& filter, std::optional<Time> from);

/// A page holds at most some 16 MiB, and ends with the snapshot. Throws StaleCursor.
ChangePage read_stream(Store& store, const StreamFilter& filter, const Cursor& cursor, const Clock& clock);

/// Puts on the stream what the clock alone has changed in the view.
void stream_what_is_due(Store& store);

}  // namespace pricefeed
