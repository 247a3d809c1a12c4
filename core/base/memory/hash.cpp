#include "base/memory/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace pricefeed {

Hash hash_of(std::string_view bytes, Hash seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace pricefeed
