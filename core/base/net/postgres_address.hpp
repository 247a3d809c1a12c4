#pragma once

#include <optional>
#include <string>

namespace pricefeed {

/// The host, port and database in a libpq URL, without its login. Nothing when it is no such URL.
std::optional<std::string> postgres_destination(const std::string& url);

}  // namespace pricefeed
