#pragma once

#include "fetch/feed_file.hpp"

namespace pricefeed {

/// Unpacks with zlib, because libarchive does not verify gzip's checksum.
void gunzip(const File& packed, const ByteSink& sink);

}  // namespace pricefeed
