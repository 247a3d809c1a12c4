#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <sys/stat.h>

namespace pricefeed {

/// Throws std::system_error for errno.
[[noreturn]] void throw_errno(const std::string& doing);

/// An open file. Every failure is a std::system_error that names it.
class File {
 public:
  static File open(const std::filesystem::path& path);
  static std::optional<File> open_if_there(const std::filesystem::path& path);
  static File open_or_create(const std::filesystem::path& path);

  /// A new file in the place of any that is there.
  static File create(const std::filesystem::path& path, mode_t mode);

  /// Takes over what opening it returned, which may be a socket.
  File(int descriptor, std::string name);

  /// A file in `folder` that has no name, and so vanishes with the process unless `link_as` gives it one.
  static File nameless(const std::filesystem::path& folder);

  /// A file with this content that is on no disk.
  static File in_memory(std::string_view content);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  /// Fills `buffer` unless the file ends first. Threads may read at once.
  std::size_t read_at(std::int64_t offset, std::span<char> buffer) const;
  std::string head(std::size_t size) const;
  void append(std::string_view bytes);
  void sync() const;

  /// Frees the page cache of what the last call started to write, and starts to write the rest.
  void leave_cache() const;

  File duplicate() const;
  void link_as(const std::filesystem::path& path) const;

  struct stat status() const;
  int descriptor() const { return descriptor_; }

  /// An advisory lock that keeps apart threads with a File each as it does processes, and ends with the File.
  void lock();
  void lock_in_turn();  ///< For a file that is open for writing.
  bool try_lock();
  void unlock() noexcept;

 private:
  File(const std::filesystem::path& path, int flags, mode_t mode = 0640);

  /// Throws, with errno and the file's name, if a system call has returned a negative result.
  void check(std::int64_t result, const char* failure) const;

  std::string name_;
  int descriptor_;
};

std::string read_file(const std::filesystem::path& path);

/// The folder for large files that are not kept: $TMPDIR, else /var/tmp, which is never in memory.
std::filesystem::path scratch_folder();

}  // namespace pricefeed
