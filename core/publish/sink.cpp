#include "publish/sink.hpp"

namespace pricefeed {

MessageSink::MessageSink(const SinkOptions& options)
    : interest_{.feeds = {options.feeds.begin(), options.feeds.end()}, .every_version = true, .limit = 500} {}

Cursor MessageSink::advance(Store& store, const std::optional<Cursor>& cursor, const std::stop_token& stop) {
  if (!cursor) {
    announce("snapshot_start", stop);
    return open_stream(store, interest_, std::nullopt);
  }
  const ChangePage page = read_stream(store, interest_, *cursor, system_now);
  if (!page.changes.empty()) {
    send(page.changes, stop);
  }
  if (cursor->in_snapshot && !page.cursor.in_snapshot) {
    announce("snapshot_end", stop);
  }
  return page.cursor;
}

}  // namespace pricefeed
