#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/os/file.hpp"
#include "model/report.hpp"

namespace pricefeed {

/// A feed's bytes on disk, where nothing else writes to them.
struct FeedFile {
  File file;
  std::int64_t size = 0;  ///< Of its content, if it is still packed.
  std::string checksum;   ///< SHA-256, in hexadecimal.
};

/// Where a feed is written while it arrives, and under which conditions.
struct SpoolOptions {
  std::filesystem::path folder;
  std::int64_t max_size = 0;
  std::stop_token stop{};
  std::atomic<std::int64_t>* progress = nullptr;  ///< Counts the bytes.

  /// A gzip of plain text stays packed, to be unpacked while it is read. If that gives a Refusal, the caller
  /// unpacks it and reads it again, since the size that it states may be wrong.
  bool keeps_gzip = false;
  bool may_defer_copy = false;  ///< The caller will `settle` the download.

  SpoolOptions unpacking_all() const { return {folder, max_size, stop, progress}; }
};

/// A failure that may be over in a moment.
class PassingFailure : public Refusal {
 public:
  using Refusal::Refusal;
  explicit PassingFailure(Refusal refusal) : Refusal(std::move(refusal)) {}
};

using ByteSink = std::function<void(std::string_view)>;

enum class Caching : std::uint8_t { usual, none };

/// Writes what `produce` gives to its sink into a nameless file, hashing it on the way.
FeedFile spool(const SpoolOptions& spooling, const std::function<void(const ByteSink&)>& produce,
               Caching caching = Caching::usual);

std::string checksum_of(const File& file, const std::stop_token& stop);

/// Refuses a feed of that size if it is over the limit.
void check_size(std::int64_t size, const SpoolOptions& spooling);

/// Gives the whole file to `sink`, a block at a time.
void pour(const File& file, const ByteSink& sink);

}  // namespace pricefeed
