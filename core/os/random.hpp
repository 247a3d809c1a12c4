#pragma once

#include <string>

namespace pricefeed {

/// Fit for a key.
std::string random_bytes(std::size_t count);

/// Of version 4.
std::string random_uuid();

}  // namespace pricefeed
