#include "base/os/file.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

namespace pricefeed {

void throw_errno(const std::string& doing) {
  throw std::system_error(errno, std::generic_category(), doing);
}

// O_NONBLOCK does nothing to a regular file, and keeps a named pipe from blocking the open.
File::File(const std::filesystem::path& path, int flags, mode_t mode)
    : File(::open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, mode), path) {}

File::File(int descriptor, std::string name) : name_(std::move(name)), descriptor_(descriptor) {
  check(descriptor_, "cannot open");
}

void File::check(std::int64_t result, const char* failure) const {
  if (result < 0) {
    throw_errno(failure + (" " + name_));
  }
}

File File::open(const std::filesystem::path& path) {
  return {path, O_RDONLY};
}

std::optional<File> File::open_if_there(const std::filesystem::path& path) {
  try {
    return open(path);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) {
      throw;
    }
    return std::nullopt;
  }
}

File File::open_or_create(const std::filesystem::path& path) {
  return {path, O_RDWR | O_CREAT};
}

File File::create(const std::filesystem::path& path, mode_t mode) {
  std::filesystem::remove(path);
  return {path, O_RDWR | O_CREAT | O_EXCL, mode};
}

File File::nameless(const std::filesystem::path& folder) {
  return {folder, O_RDWR | O_TMPFILE};
}

File File::in_memory(std::string_view content) {
  File file(::memfd_create("pricefeed", MFD_CLOEXEC), "a file in memory");
  file.append(content);
  ::lseek(file.descriptor_, 0, SEEK_SET);
  return file;
}

File::File(File&& other) noexcept
    : name_(std::move(other.name_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(name_, other.name_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

std::size_t File::read_at(std::int64_t offset, std::span<char> buffer) const {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t size = TEMP_FAILURE_RETRY(
        ::pread(descriptor_, &buffer[filled], buffer.size() - filled, offset + static_cast<off_t>(filled)));
    check(size, "cannot read");
    if (size == 0) {
      break;
    }
    filled += static_cast<std::size_t>(size);
  }
  return filled;
}

std::string File::head(std::size_t size) const {
  std::string bytes(size, '\0');
  bytes.resize(read_at(0, bytes));
  return bytes;
}

void File::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
    check(size, "cannot write to");
    bytes.remove_prefix(static_cast<std::size_t>(size));
  }
}

void File::sync() const {
  check(::fsync(descriptor_), "cannot write to");
}

void File::leave_cache() const {
  check(::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE), "cannot write to");
  ::posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED);
}

File File::duplicate() const {
  return {::fcntl(descriptor_, F_DUPFD_CLOEXEC, 0), name_};
}

void File::link_as(const std::filesystem::path& path) const {
  const std::string self = "/proc/self/fd/" + std::to_string(descriptor_);
  if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    throw_errno("cannot create " + path.string());
  }
}

struct stat File::status() const {
  struct stat status {};
  check(::fstat(descriptor_, &status), "cannot read");
  return status;
}

void File::lock() {
  check(TEMP_FAILURE_RETRY(::flock(descriptor_, LOCK_EX)), "cannot lock");
}

// Whoever waits holds a second lock, as a turnstile. So one who has just unlocked cannot get in again before
// it.
void File::lock_in_turn() {
  const auto set_turnstile = [&](short type) {
    struct flock whole {};
    whole.l_type = type;
    check(TEMP_FAILURE_RETRY(::fcntl(descriptor_, F_OFD_SETLKW, &whole)), "cannot lock");
  };
  set_turnstile(F_WRLCK);
  lock();
  set_turnstile(F_UNLCK);
}

bool File::try_lock() {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
    return true;
  }
  if (errno != EWOULDBLOCK) {
    throw_errno("cannot lock " + name_);
  }
  return false;
}

void File::unlock() noexcept {
  ::flock(descriptor_, LOCK_UN);
}

std::filesystem::path scratch_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr ? folder : "/var/tmp";
}

std::string read_file(const std::filesystem::path& path) {
  const File file = File::open(path);
  return file.head(static_cast<std::size_t>(file.status().st_size));
}

}  // namespace pricefeed
