#include "store/feed_folder.hpp"

#include <algorithm>

#include "model/hash.hpp"
#include "os/sleep.hpp"

namespace pricefeed {
namespace {

/// A feed of free-form records may have any name, and keeps only its locks here.
std::filesystem::path folder_of(const std::filesystem::path& state_dir, const std::string& feed) {
  const bool is_plain = !feed.starts_with('.') && feed.find('/') == std::string::npos;
  return state_dir / "feeds" / (is_plain ? feed : "=" + std::to_string(hash_of(feed)));
}

File open_lock(const std::filesystem::path& folder, FeedFolder::Lock lock) {
  std::filesystem::create_directories(folder);
  return File::open_or_create(folder /
                              (lock == FeedFolder::Lock::changes ? "changes.lock" : "download.lock"));
}

}  // namespace

FeedFolder::FeedFolder(const std::filesystem::path& state_dir, const std::string& feed,
                       const std::stop_token& stop, Lock lock)
    : FeedFolder(folder_of(state_dir, feed), lock) {
  for (int wait = 1; !lock_.try_lock(); wait = std::min(wait + 1, 20)) {
    sleep_for(std::chrono::milliseconds(wait), stop);
  }
}

FeedFolder::FeedFolder(std::filesystem::path path, Lock lock)
    : path_(std::move(path)), lock_(open_lock(path_, lock)) {}

std::optional<FeedFolder> FeedFolder::unless_busy(const std::filesystem::path& state_dir,
                                                  const std::string& feed) {
  FeedFolder folder(folder_of(state_dir, feed), Lock::changes);
  return folder.lock_.try_lock() ? std::optional(std::move(folder)) : std::nullopt;
}

bool FeedFolder::is_any_locked(const std::filesystem::path& state_dir) {
  std::error_code absent;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(state_dir / "feeds", absent)) {
    if (entry.path().extension() == ".lock" && !File::open(entry.path()).try_lock()) {
      return true;
    }
  }
  return false;
}

std::filesystem::path FeedFolder::file_path(const std::filesystem::path& state_dir, const std::string& feed,
                                            const std::string& checksum) {
  return folder_of(state_dir, feed) / checksum;
}

std::optional<File> FeedFolder::open_kept(const std::filesystem::path& state_dir, const std::string& feed,
                                          const std::string& checksum) {
  return File::open_if_there(file_path(state_dir, feed, checksum));
}

void FeedFolder::keep(const File& file, const std::string& checksum) const {
  if (file.status().st_nlink == 0) {
    // One of that name may have been torn by a power cut.
    std::filesystem::remove(path_ / checksum);
    file.link_as(path_ / checksum);
  }
}

void FeedFolder::keep_only(std::span<const std::string> checksums) const {
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    if (const std::string name = entry.path().filename();
        !name.ends_with(".lock") && std::ranges::count(checksums, name) == 0) {
      std::filesystem::remove(entry.path());
    }
  }
}

}  // namespace pricefeed
