#pragma once

#include <filesystem>
#include <memory>

#include <sys/types.h>

namespace pricefeed {

/// The database file that this process works on. All its connections share one, so that none of them goes on
/// with another file that has taken the name.
struct OpenedFile {
  /// The file at that path, if a connection of this process has it open.
  static std::shared_ptr<const OpenedFile> at(const std::filesystem::path& path);
  static std::shared_ptr<const OpenedFile> remember(const std::filesystem::path& path, bool has_wal_header);

  bool is_still_at(const std::filesystem::path& path) const;

  dev_t device = 0;
  ino_t inode = 0;
  bool has_wal_header = false;
};

}  // namespace pricefeed
