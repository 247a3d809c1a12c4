#pragma once

#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "publish/cursor.hpp"
#include "publish/record_view.hpp"

namespace pricefeed {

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
