#pragma once

#include <string>

#include "fetch/download.hpp"

namespace pricefeed {

/// Throws a Refusal unless it is a regular file that can be read.
File open_local(const std::string& path);

/// Its size and checksum are its ETag, so that a file which is unchanged is hashed and not copied.
Download fetch_local(const std::string& path, const Validators& validators, const SpoolOptions& spooling);

}  // namespace pricefeed
