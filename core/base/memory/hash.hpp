#pragma once

#include <cstdint>
#include <string_view>

namespace pricefeed {

using Hash = std::uint64_t;

/// XXH3. Passing one hash as the seed of the next covers several values and where each ends.
Hash hash_of(std::string_view bytes, Hash seed = 0);

}  // namespace pricefeed
