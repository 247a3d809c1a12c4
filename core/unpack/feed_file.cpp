#include "unpack/feed_file.hpp"

#include <future>

#include <fmt/core.h>

#include "text/wording.hpp"
#include "unpack/sha256.hpp"

namespace pricefeed {

constexpr std::size_t large_block = std::size_t{4} << 20;

void check_size(std::int64_t size, const SpoolOptions& spooling) {
  if (size > spooling.max_size) {
    throw Refusal(Code::feed_too_large,
                  fmt::format("The feed is larger than {}.", byte_size(spooling.max_size)));
  }
}

FeedFile spool(const SpoolOptions& spooling, const std::function<void(const ByteSink&)>& produce) {
  FeedFile feed{File::nameless(spooling.folder), 0, ""};
  Sha256 sha;
  produce([&](std::string_view bytes) {
    throw_if_stopped(spooling.stop);
    if (spooling.progress != nullptr) {
      *spooling.progress += std::ssize(bytes);
    }
    feed.size += std::ssize(bytes);
    check_size(feed.size, spooling);
    // Hashing takes as long as writing, so a large block is worth a thread.
    auto hashed = std::async(bytes.size() >= large_block ? std::launch::async : std::launch::deferred,
                             [&] { sha.add(bytes); });
    feed.file.append(bytes);
    hashed.get();
  });
  feed.checksum = sha.hex();
  return feed;
}

void pour(const File& file, const ByteSink& sink) {
  std::string block(std::min(large_block, static_cast<std::size_t>(file.status().st_size) + 1), '\0');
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
