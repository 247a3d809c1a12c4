#pragma once

#include "unpack/feed_file.hpp"

namespace pricefeed {

bool is_packed(const File& file);

/// Takes off gzip, zip, bzip2, xz, zstd and tar, going by the bytes and never by a name or header.
FeedFile unpack(FeedFile feed, const SpoolOptions& spooling);

/// Unpacks with zlib, because libarchive does not verify gzip's checksum.
void gunzip(const File& packed, const ByteSink& sink);

}  // namespace pricefeed
