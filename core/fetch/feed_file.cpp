#include "fetch/feed_file.hpp"

#include <fmt/core.h>

#include "fetch/sha256.hpp"
#include "model/report.hpp"
#include "model/wording.hpp"

namespace pricefeed {

void check_size(std::int64_t size, const Landing& landing) {
  if (size > landing.max_size) {
    throw Refusal(Code::feed_too_large,
                  fmt::format("The feed is larger than {}.", byte_size(landing.max_size)));
  }
}

FeedFile spool(const Landing& landing, const std::function<void(const ByteSink&)>& produce) {
  FeedFile feed{File::nameless(landing.folder), 0, ""};
  Sha256 sha;
  produce([&](std::string_view bytes) {
    if (landing.stop.stop_requested()) {
      throw Interrupted();
    }
    feed.size += std::ssize(bytes);
    check_size(feed.size, landing);
    sha.add(bytes);
    feed.file.append(bytes);
    if (landing.progress != nullptr) {
      *landing.progress += std::ssize(bytes);
    }
  });
  feed.checksum = sha.hex();
  return feed;
}

void pour(const File& file, const ByteSink& sink) {
  std::string block(std::size_t{256} << 10, '\0');
  std::int64_t offset = 0;
  while (const std::size_t size = file.read_at(offset, block)) {
    sink({block.data(), size});
    offset += static_cast<std::int64_t>(size);
  }
}

FeedFile reopen(const std::filesystem::path& path) {
  File file = File::open(path);
  Sha256 sha;
  pour(file, [&](std::string_view bytes) { sha.add(bytes); });
  const std::int64_t size = file.status().st_size;
  return {std::move(file), size, sha.hex()};
}

}  // namespace pricefeed
