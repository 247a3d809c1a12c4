#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/os/file.hpp"

namespace pricefeed {

/// Unpacks a gzip file piece by piece. Any damage is a Refusal.
class Gunzip {
 public:
  explicit Gunzip(const File& packed);
  ~Gunzip();

  /// Fills `buffer` unless the content ends first.
  std::size_t read(std::span<char> buffer);

  /// The size of the content as the file's end states it, or nothing for a file that is no gzip. It is wrong
  /// if the file is damaged or padded, has several members, or holds 4 GiB or more.
  static std::optional<std::int64_t> stated_size(const File& file);

 private:
  struct State;

  bool start_member();
  bool read_input();

  const File& packed_;
  std::int64_t offset_ = 0;  ///< Behind the input that has been read.
  std::unique_ptr<State> state_;
};

}  // namespace pricefeed
