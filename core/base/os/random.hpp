#pragma once

#include <string>

namespace pricefeed {

/// Fit for a key.
std::string random_bytes(std::size_t count);

/// A UUID of version 4.
std::string random_uuid();

}  // namespace pricefeed
