#include "store/state_folder.hpp"

#include <algorithm>

#include "base/memory/hash.hpp"
#include "base/os/interrupted.hpp"

namespace pricefeed {

// A feed of free-form records may have any name.
std::filesystem::path StateFolder::of_feed(const std::string& feed) const {
  const bool is_plain = !feed.starts_with('.') && feed.find('/') == std::string::npos;
  return feeds_folder() / (is_plain ? feed : "=" + std::to_string(hash_of(feed)));
}

const std::filesystem::path& StateFolder::make_private(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
  return folder;
}

void StateFolder::close_private_folders() const {
  for (const auto& folder : {search_folder(), feeds_folder()}) {
    if (std::filesystem::exists(folder)) {
      make_private(folder);
    }
  }
}

bool StateFolder::is_daemon_running() const {
  auto lock = File::open_if_there(daemon_lock());
  return lock && !lock->try_lock();
}

File StateFolder::lock_matching() const {
  File file = File::open_or_create(path_ / "matching.lock");
  file.lock();
  return file;
}

std::optional<File> StateFolder::open_kept(const std::string& feed, const std::string& checksum) const {
  return checksum.empty() ? std::nullopt : File::open_if_there(of_feed(feed) / checksum);
}

void StateFolder::keep(const std::string& feed, const File& file, const std::string& checksum) const {
  if (file.status().st_nlink == 0) {
    // A file of that name may have been torn by a power cut.
    std::filesystem::remove(of_feed(feed) / checksum);
    file.link_as(of_feed(feed) / checksum);
  }
}

std::vector<std::string> StateFolder::kept_checksums(const std::string& feed) const {
  std::vector<std::string> checksums;
  for (const auto& entry : std::filesystem::directory_iterator(of_feed(feed))) {
    if (const std::string name = entry.path().filename(); !name.ends_with(".lock")) {
      checksums.push_back(name);
    }
  }
  return checksums;
}

void StateFolder::keep_only(const std::string& feed, std::span<const std::string> checksums) const {
  for (const std::string& checksum : kept_checksums(feed)) {
    if (std::ranges::count(checksums, checksum) == 0) {
      std::filesystem::remove(of_feed(feed) / checksum);
    }
  }
}

bool StateFolder::is_any_feed_locked() const {
  std::error_code absent;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(feeds_folder(), absent)) {
    if (entry.path().extension() == ".lock" && !File::open(entry.path()).try_lock()) {
      return true;
    }
  }
  return false;
}

FeedLock::FeedLock(const std::filesystem::path& folder, Kind kind)
    : file_((StateFolder::make_private(folder.parent_path()), std::filesystem::create_directory(folder),
             File::open_or_create(folder / (kind == Kind::changes ? "changes.lock" : "download.lock")))) {}

FeedLock::FeedLock(const StateFolder& folder, const std::string& feed, const std::stop_token& stop, Kind kind)
    : FeedLock(folder.of_feed(feed), kind) {
  for (int wait = 1; !file_.try_lock(); wait = std::min(wait + 1, 20)) {
    sleep_for(std::chrono::milliseconds(wait), stop);
  }
}

std::optional<FeedLock> FeedLock::unless_busy(const StateFolder& folder, const std::string& feed) {
  FeedLock lock(folder.of_feed(feed), Kind::changes);
  return lock.file_.try_lock() ? std::optional(std::move(lock)) : std::nullopt;
}

}  // namespace pricefeed
