#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "os/file.hpp"

namespace pricefeed {

/// A feed's kept files, and the lock that keeps everything that changes the feed apart. Files are named by
/// their checksum, so whatever the database says after a crash, it names the right bytes or none.
class FeedFolder {
 public:
  enum class Lock { changes, download };

  /// Waits for the lock, and holds it until it is destroyed.
  FeedFolder(const std::filesystem::path& state_dir, const std::string& feed,
             const std::stop_token& stop = {}, Lock lock = Lock::changes);

  static std::optional<FeedFolder> unless_busy(const std::filesystem::path& state_dir,
                                               const std::string& feed);

  /// Whether any feed is being downloaded or changed.
  static bool is_any_locked(const std::filesystem::path& state_dir);

  static std::filesystem::path file_path(const std::filesystem::path& state_dir, const std::string& feed,
                                         const std::string& checksum);

  /// Nothing when it is gone.
  static std::optional<File> open_kept(const std::filesystem::path& state_dir, const std::string& feed,
                                       const std::string& checksum);

  const std::filesystem::path& path() const { return path_; }

  /// `file` is nameless, or is the kept file itself.
  void keep(const File& file, const std::string& checksum) const;
  void keep_only(std::span<const std::string> checksums) const;

 private:
  FeedFolder(std::filesystem::path path, Lock lock);
  std::filesystem::path path_;
  File lock_;
};

}  // namespace pricefeed
