#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time/time.hpp"

// How quantities and keys are written in settings files.
namespace pricefeed {

/// "30s", "5m", "12h", "90d", "2w", or "never" for `forever`.
std::optional<Seconds> parse_duration(std::string_view text);
std::string duration_text(Seconds duration);

/// "4096", "500MB", "8GiB"
std::optional<std::int64_t> parse_byte_size(std::string_view text);
std::string size_text(std::int64_t bytes);

/// A name as a TOML key, in quotes if it needs them.
std::string toml_key(std::string_view name);

}  // namespace pricefeed
