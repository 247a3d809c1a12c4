#include "store/sqlite/opened_file.hpp"

#include <map>
#include <mutex>

#include <sys/stat.h>

#include "base/os/file.hpp"

namespace pricefeed {
namespace {

std::mutex opened_files_mutex;
std::map<std::filesystem::path, std::weak_ptr<const OpenedFile>> opened_files;

}  // namespace

std::shared_ptr<const OpenedFile> OpenedFile::at(const std::filesystem::path& path) {
  const std::lock_guard lock(opened_files_mutex);
  const auto known = opened_files.find(path);
  return known != opened_files.end() ? known->second.lock() : nullptr;
}

std::shared_ptr<const OpenedFile> OpenedFile::remember(const std::filesystem::path& path,
                                                       bool has_wal_header) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) {
    throw_errno("cannot open " + path.string());
  }
  auto file = std::make_shared<const OpenedFile>(OpenedFile{status.st_dev, status.st_ino, has_wal_header});
  const std::lock_guard lock(opened_files_mutex);
  opened_files[path] = file;
  return file;
}

bool OpenedFile::is_still_at(const std::filesystem::path& path) const {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && status.st_dev == device && status.st_ino == inode;
}

}  // namespace pricefeed
