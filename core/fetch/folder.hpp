#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fetch/remote_server.hpp"

namespace pricefeed {

/// A folder of feeds, on this machine or on an FTP or SFTP server. Failures are Refusals.
class Folder {
 public:
  struct FileStatus {
    std::int64_t size = 0;
    std::chrono::sys_time<std::chrono::nanoseconds> modified{};
    bool is_open_for_writing = false;  ///< As far as that can be told.

    bool operator==(const FileStatus&) const = default;
  };

  virtual ~Folder() = default;

  virtual std::vector<std::string> names() = 0;

  /// Nothing when it is gone, or is no file.
  virtual std::optional<FileStatus> status_of(const std::string& name) = 0;

  virtual FeedFile fetch(const std::string& name) = 0;
};

std::unique_ptr<Folder> local_folder(std::filesystem::path path, SpoolOptions spooling);

/// `url` ends in a slash. The folder refers to the server.
std::unique_ptr<Folder> remote_folder(RemoteServer& server, std::string url);

/// Refuses a `url` that names a folder with these files, and proposes a pattern that fits them.
[[noreturn]] void refuse_folder(std::vector<std::string> names);

}  // namespace pricefeed
