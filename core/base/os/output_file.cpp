#include "base/os/output_file.hpp"

namespace pricefeed {
namespace {

namespace fs = std::filesystem;

/// Always the same, so that what a killed process has left is used up by the next.
fs::path partial_of(const fs::path& path) {
  return path.parent_path() / ("." + path.filename().string() + ".partial");
}

}  // namespace

void BufferedFile::append(std::string_view bytes) {
  if (pending_.append(bytes).size() >= std::size_t{256} << 10) {
    flushed();
  }
}

File& BufferedFile::flushed() {
  file_.append(pending_);
  pending_.clear();
  return file_;
}

OutputFile::OutputFile(fs::path path, mode_t mode)
    : BufferedFile(File::create(partial_of(path), mode)), path_(std::move(path)) {}

OutputFile::~OutputFile() {
  std::error_code ignored;
  fs::remove(partial_of(path_), ignored);
}

void OutputFile::commit() {
  flushed().sync();
  fs::rename(partial_of(path_), path_);
  File::open(path_.parent_path()).sync();
}

}  // namespace pricefeed
