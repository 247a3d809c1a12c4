#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

#include "memory/hash.hpp"

namespace pricefeed {

/// Tells whether all who read a file got the same bytes, which its modification time does not prove.
/// Threads may share it.
class ReadVerifier {
 public:
  static constexpr std::size_t block_size = 16 << 10;

  explicit ReadVerifier(std::int64_t file_size)
      : blocks_(static_cast<std::size_t>(file_size) / block_size + 1) {}

  /// `bytes` start at a block, and end with one or with the file.
  void note(std::int64_t offset, std::string_view bytes) {
    for (auto block = static_cast<std::size_t>(offset) / block_size; !bytes.empty(); ++block) {
      const Hash hash = hash_of(bytes.substr(0, block_size)) | 1;
      const Hash earlier = block < blocks_.size() ? blocks_[block].exchange(hash) : ~hash;
      if (earlier != 0 && earlier != hash) {
        saw_change_ = true;
      }
      bytes.remove_prefix(std::min(bytes.size(), block_size));
    }
  }

  bool saw_change() const { return saw_change_; }

 private:
  std::vector<std::atomic<Hash>> blocks_;
  std::atomic<bool> saw_change_ = false;
};

}  // namespace pricefeed
