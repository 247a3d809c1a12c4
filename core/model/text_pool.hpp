#pragma once

#include <cstdint>
#include <string>
#include <string_view>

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
    bytes_ += text;
    return ref;
  }

  /// Valid until the next `add`.
  std::string_view operator[](Ref ref) const { return {bytes_.data() + ref.offset, ref.size}; }

 private:
  std::string bytes_;
};

}  // namespace pricefeed
