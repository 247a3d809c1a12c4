#include "feed/unpack/feed_file.hpp"

#include <fmt/core.h>

#include "base/text/wording.hpp"
#include "feed/unpack/sha256.hpp"

namespace pricefeed {

void check_size(std::int64_t size, const SpoolOptions& spooling) {
  if (size > spooling.max_size) {
    throw Refusal(Code::feed_too_large,
                  fmt::format("The feed is larger than {}.", byte_size(spooling.max_size)));
  }
}

FeedFile spool(const SpoolOptions& spooling, const std::function<void(const ByteSink&)>& produce,
               Caching caching) {
  constexpr std::int64_t most_cached = std::int64_t{8} << 20;
  FeedFile feed{File::nameless(spooling.folder), 0, ""};
  Sha256 sha;
  produce([&](std::string_view bytes) {
    throw_if_stopped(spooling.stop);
    if (spooling.progress != nullptr) {
      *spooling.progress += std::ssize(bytes);
    }
    feed.size += std::ssize(bytes);
    check_size(feed.size, spooling);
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
  std::string block(std::min(std::size_t{256} << 10, static_cast<std::size_t>(file.status().st_size) + 1),
                    '\0');
  std::int64_t offset = 0;
  while (const std::size_t size = file.read_at(offset, block)) {
    sink({block.data(), size});
    offset += static_cast<std::int64_t>(size);
  }
}

std::string checksum_of(const File& file, const std::stop_token& stop) {
  Sha256 sha;
  pour(file, [&](std::string_view bytes) {
    throw_if_stopped(stop);
    sha.add(bytes);
  });
  return sha.hex();
}

}  // namespace pricefeed
