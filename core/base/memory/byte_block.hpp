#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace pricefeed {

/// Sixty-four bytes of a text, in which bytes are looked for all at once. Bit N of a result stands for byte
/// N.
class ByteBlock {
 public:
  static constexpr std::size_t size = 64;

  /// The bytes from `at` on. Spaces stand for those past the end of the text.
  ByteBlock(std::string_view text, std::size_t at) {
    if (text.size() - at >= size) {
      std::memcpy(parts_.data(), text.data() + at, size);
    } else {
      std::memset(parts_.data(), ' ', size);
      std::memcpy(parts_.data(), text.data() + at, text.size() - at);
    }
  }

  template <class... Bytes>
  std::uint64_t any_of(Bytes... bytes) const {
    return where([&](Part part) { return ((part == static_cast<unsigned char>(bytes)) | ...); });
  }

  std::uint64_t below(unsigned char limit) const {
    return where([&](Part part) { return part < limit; });
  }

 private:
  using Part = unsigned char __attribute__((vector_size(16)));

  template <class Test>
  std::uint64_t where(const Test& test) const {
    return bits_of(test(parts_[0])) | bits_of(test(parts_[1])) << 16 | bits_of(test(parts_[2])) << 32 |
           bits_of(test(parts_[3])) << 48;
  }

  template <class Truths>
  static std::uint64_t bits_of(Truths truths) {
#ifdef __SSE2__
    return static_cast<std::uint16_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(truths)));
#else
    std::uint64_t bits = 0;
    for (unsigned at = 0; at < sizeof truths; ++at) {
      bits |= std::uint64_t{truths[at] != 0} << at;
    }
    return bits;
#endif
  }

  std::array<Part, 4> parts_;
};

/// Removes the lowest of the bits, and returns its number.
inline std::size_t take_lowest(std::uint64_t& bits) {
  const auto lowest = static_cast<std::size_t>(std::countr_zero(bits));
  bits &= bits - 1;
  return lowest;
}

}  // namespace pricefeed
