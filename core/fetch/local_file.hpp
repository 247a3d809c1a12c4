#pragma once

#include <string>

#include "fetch/download.hpp"

namespace pricefeed {

/// Throws a Refusal unless it is a regular file that can be read.
File open_local(const std::string& path);

/// Copies a local feed. Its size and checksum serve as an ETag, so an unchanged file is only hashed.
Download fetch_local(const std::string& path, const Validators& validators, const SpoolOptions& spooling);

}  // namespace pricefeed
