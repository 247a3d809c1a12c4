#include <algorithm>

#include "os/output_file.hpp"
#include "publish/export.hpp"
#include "publish/sink.hpp"

namespace pricefeed {
namespace {

/// Needs no more of the stream than which shops have changed, and so cannot fall behind it.
class FolderSink final : public Sink {
 public:
  explicit FolderSink(SinkOptions options) : options_(std::move(options)) {}

  Cursor advance(Store& store, const std::optional<Cursor>& cursor, const std::stop_token& stop) override {
    Cursor reached = open_stream(store, {}, std::nullopt);
    reached.in_snapshot = false;
    const Position from = cursor && cursor->epoch == reached.epoch ? cursor->position : 0;
    std::filesystem::create_directories(options_.path);
    for (const std::string& feed : store.stream().feeds_changed_after(from)) {
      const bool is_wanted = options_.feeds.empty() || std::ranges::count(options_.feeds, feed) > 0;
      if (is_wanted && feed != catalog_id && !store.feeds().find(feed).value().is_free) {
        write(store, feed, stop);
      }
    }
    return reached;
  }

 private:
  void write(Store& store, const std::string& shop, const std::stop_token& stop) const {
    OutputFile file(options_.path / (shop + "." + options_.format), 0666);
    export_offers(store, {.shop = shop, .as_json = options_.format == "jsonl"}, [&](std::string_view line) {
      stop.stop_requested() ? throw Interrupted() : file.append(line);
    });
    file.commit();
  }

  SinkOptions options_;
};

}  // namespace

std::unique_ptr<Sink> make_folder_sink(const SinkOptions& options) {
  return std::make_unique<FolderSink>(options);
}

}  // namespace pricefeed
