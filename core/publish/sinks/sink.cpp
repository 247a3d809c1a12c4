#include "publish/sinks/sink.hpp"

namespace pricefeed {

MessageSink::MessageSink(const SinkOptions& options)
    : options_(options),
      filter_{.feeds = {options.feeds.begin(), options.feeds.end()}, .every_version = true, .limit = 500} {}

Cursor MessageSink::advance(Store& store, const std::optional<Cursor>& cursor, const std::stop_token& stop) {
  if (!cursor) {
    announce("snapshot_start", stop);
    return open_stream(store, filter_, std::nullopt);
  }
  const ChangePage page = read_stream(store, filter_, *cursor, system_now);
  if (!page.changes.empty()) {
    send(page.changes, stop);
  }
  if (cursor->in_snapshot && !page.cursor.in_snapshot) {
    announce("snapshot_end", stop);
  }
  return page.cursor;
}

std::unique_ptr<Sink> make_sink(const SinkOptions& options, HasShop has_shop) {
  switch (options.type) {
    case SinkType::rabbitmq: return make_rabbitmq_sink(options);
    case SinkType::webhook: return make_webhook_sink(options);
    case SinkType::folder: return make_folder_sink(options);
    case SinkType::postgresql: return make_database_sink(options, std::move(has_shop));
    case SinkType::unset: break;
  }
  throw std::logic_error("a sink has no type");
}

}  // namespace pricefeed
