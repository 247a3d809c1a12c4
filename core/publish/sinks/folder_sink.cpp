#include <algorithm>

#include "base/os/output_file.hpp"
#include "publish/export.hpp"
#include "publish/sinks/sink.hpp"
#include "store/records/stream.hpp"

namespace pricefeed {
namespace {

/// Needs no more of the stream than which shops have changed, and so cannot fall behind it.
class FolderSink final : public Sink {
 public:
  explicit FolderSink(SinkOptions options) : options_(std::move(options)) {}

  Cursor advance(Store& store, const std::optional<Cursor>& cursor, const std::stop_token& stop) override {
    sleep_for(std::chrono::ceil<std::chrono::milliseconds>(rests_until_ - std::chrono::steady_clock::now()),
              stop);
    const auto start = std::chrono::steady_clock::now();
    Cursor reached = open_stream(store, {}, std::nullopt);
    reached.in_snapshot = false;
    const Position from = cursor && cursor->epoch == reached.epoch ? cursor->position : 0;
    std::filesystem::create_directories(options_.path);
    std::vector<std::string> feeds = Stream(store).feeds_changed_after(from);
    if (from == 0) {
      add_forgotten_shops(feeds);
    }
    for (const std::string& feed : feeds) {
      const bool is_wanted = options_.feeds.empty() || std::ranges::count(options_.feeds, feed) > 0;
      if (is_wanted && feed != catalog_id && !store.feeds().state_of(feed).is_free) {
        write(store, feed, stop);
      }
    }
    // Changes that trickle in are gathered, so that writing takes at most a fifth of the time.
    if (const auto now = std::chrono::steady_clock::now(); !feeds.empty()) {
      rests_until_ =
          now + std::clamp<std::chrono::steady_clock::duration>(4 * (now - start), Seconds(1), Seconds(60));
    }
    return reached;
  }

 private:
  /// A restored backup knows nothing of shops that came after it, whose files still list offers.
  void add_forgotten_shops(std::vector<std::string>& feeds) const {
    for (const auto& entry : std::filesystem::directory_iterator(options_.path)) {
      const std::string shop = entry.path().stem();
      if (entry.is_regular_file() && entry.path().extension() == "." + options_.format &&
          std::ranges::count(feeds, shop) == 0) {
        const std::string head = File::open(entry.path()).head(1024);
        if (head.starts_with(R"({"shop":")" + shop + "\",") ||
            (head.starts_with("shop,id,title,") && head.find("\n\"" + shop + "\",") == head.find('\n'))) {
          feeds.push_back(shop);
        }
      }
    }
  }

  void write(Store& store, const std::string& shop, const std::stop_token& stop) const {
    OutputFile file(options_.path / (shop + "." + options_.format), 0666);
    export_offers(store, {.shop = shop, .as_json = options_.format == "jsonl"}, [&](std::string_view line) {
      throw_if_stopped(stop);
      file.append(line);
    });
    file.commit();
  }

  SinkOptions options_;
  std::chrono::steady_clock::time_point rests_until_;
};

}  // namespace

std::unique_ptr<Sink> make_folder_sink(const SinkOptions& options) {
  return std::make_unique<FolderSink>(options);
}

}  // namespace pricefeed
