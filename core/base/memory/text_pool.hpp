#pragma once

#include <cstdint>
#include <string_view>

#include "base/memory/large_array.hpp"

namespace pricefeed {

/// Many short texts in one allocation.
class TextPool {
 public:
  struct Ref {
    std::uint64_t offset : 48;
    std::uint64_t size : 16;
  };

  /// `text` is shorter than 64 KiB.
  Ref add(std::string_view text) {
    const Ref ref{bytes_.size() & 0xFFFF'FFFF'FFFF, text.size() & 0xFFFF};
    bytes_.append(text);
    return ref;
  }

  /// Valid until the next `add`.
  std::string_view operator[](Ref ref) const { return {bytes_.begin() + ref.offset, ref.size}; }

 private:
  LargeArray<char> bytes_;
};

}  // namespace pricefeed
