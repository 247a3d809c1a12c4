#pragma once

#include <optional>
#include <string>

#include "base/os/c_library.hpp"
#include "feed/unpack/feed_file.hpp"

struct archive;
extern "C" int archive_read_free(archive*);

namespace pricefeed {

/// Reads with libarchive. Any damage is a Refusal.
class Archive {
 public:
  enum class Kind : std::uint8_t {
    stream,  ///< bzip2, xz or zstd: one file without a name.
    files,   ///< zip or tar.
  };

  /// Only one Archive may read a file at a time.
  Archive(const File& packed, Kind kind);

  /// Moves to the next regular file, and gives its path.
  std::optional<std::string> next_file();

  void extract(const ByteSink& sink);

 private:
  [[noreturn]] void refuse() const;

  Handle<archive, archive_read_free> reader_;
};

}  // namespace pricefeed
