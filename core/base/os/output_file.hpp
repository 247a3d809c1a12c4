#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/os/file.hpp"

namespace pricefeed {

/// Collects small writes to a file.
class BufferedFile {
 public:
  explicit BufferedFile(File file) : file_(std::move(file)) {}

  void append(std::string_view bytes);

  /// Writes what is pending, and returns the file.
  File& flushed();

 private:
  File file_;
  std::string pending_;
};

/// Takes the place of `path` when it is committed, whole and durably, and else leaves no trace.
class OutputFile : public BufferedFile {
 public:
  OutputFile(std::filesystem::path path, mode_t mode);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void commit();

 private:
  std::filesystem::path path_;
};

}  // namespace pricefeed
