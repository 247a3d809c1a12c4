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

void account_for(std::string_view bytes, const Landing& landing) {
  if (landing.stop.stop_requested()) {
    throw Interrupted();
  }
  if (landing.progress != nullptr) {
    *landing.progress += std::ssize(bytes);
  }
}

FeedFile spool(const Landing& landing, const std::function<void(const ByteSink&)>& produce, Caching caching) {
  constexpr std::int64_t most_cached = std::int64_t{8} << 20;
  FeedFile feed{File::nameless(landing.folder), 0, ""};
  Sha256 sha;
  produce([&](std::string_view bytes) {
    account_for(bytes, landing);
    feed.size += std::ssize(bytes);
    check_size(feed.size, landing);
    sha.add(bytes);
    feed.file.append(bytes);
    if (caching == Caching::none && feed.size % most_cached < std::ssize(bytes)) {
      feed.file.leave_cache();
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

std::string checksum_of(const File& file, const std::stop_token& stop) {
  Sha256 sha;
  pour(file, [&](std::string_view bytes) {
    if (stop.stop_requested()) {
      throw Interrupted();
    }
    sha.add(bytes);
  });
  return sha.hex();
}

FeedFile reopen(const std::filesystem::path& path) {
  FeedFile feed{File::open(path), 0, ""};
  feed.size = feed.file.status().st_size;
  feed.checksum = checksum_of(feed.file, {});
  return feed;
}

}  // namespace pricefeed
