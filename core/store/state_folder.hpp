#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/os/file.hpp"

namespace pricefeed {

/// Where things are in the state folder. A feed's kept files are named by their checksum, so whatever the
/// database says after a crash, it names the right bytes or none.
class StateFolder {
 public:
  explicit StateFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path database() const { return path_ / "pricefeed.db"; }
  std::filesystem::path writers_lock() const { return path_ / "writers.lock"; }
  // The site's user may read the database, and nothing in these folders. The first two can be deleted at any
  // time.
  std::filesystem::path search_folder() const { return path_ / "search"; }
  std::filesystem::path hashes_folder() const { return path_ / "hashes"; }
  std::filesystem::path addresses_folder() const { return path_ / "addresses"; }
  std::filesystem::path feeds_folder() const { return path_ / "feeds"; }

  /// Creates one of those folders, or closes it to other users.
  static const std::filesystem::path& make_private(const std::filesystem::path& folder);
  void close_private_folders() const;

  /// Waits for the lock that keeps the catalogue from committing, and holds it until the file is closed.
  File lock_matching() const;

  /// A daemon holds this lock while it runs.
  std::filesystem::path daemon_lock() const { return path_ / "daemon.lock"; }

  bool is_daemon_running() const;

  /// A running daemon reloads its settings when it finds this file, and removes it.
  std::filesystem::path reload_request() const { return path_ / "reload"; }

  /// Holds the feed's locks and its kept files.
  std::filesystem::path of_feed(const std::string& feed) const;

  std::vector<std::string> kept_checksums(const std::string& feed) const;

  /// Opens a kept file; nothing when it is gone.
  std::optional<File> open_kept(const std::string& feed, const std::string& checksum) const;

  /// `file` is nameless, or is the kept file itself. For these two the caller holds the feed's lock.
  void keep(const std::string& feed, const File& file, const std::string& checksum) const;
  void keep_only(const std::string& feed, std::span<const std::string> checksums) const;

  /// Whether any feed is being downloaded or changed.
  bool is_any_feed_locked() const;

 private:
  std::filesystem::path path_;
};

/// Keeps threads and processes from working on one feed at once, until it is destroyed.
class FeedLock {
 public:
  enum class Kind {
    changes,  ///< For all that changes the feed. It is not held during a download, so no operator waits for
              ///< one.
    turn,  ///< Imports follow each other from the download on, so that an older file never replaces a newer.
  };

  /// Waits for the lock.
  FeedLock(const StateFolder& folder, const std::string& feed, const std::stop_token& stop = {},
           Kind kind = Kind::changes);

  static std::optional<FeedLock> unless_busy(const StateFolder& folder, const std::string& feed);

 private:
  FeedLock(const std::filesystem::path& folder, Kind kind);

  File file_;
};

}  // namespace pricefeed
