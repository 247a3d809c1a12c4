#pragma once

#include "feed/unpack/feed_file.hpp"

namespace pricefeed {

bool is_packed(const File& file);

/// Takes off gzip, zip, bzip2, xz, zstd and tar, going by the bytes and never by a name or header. A workbook
/// becomes a bundle of its sheets. Where `member` is set, the files in an archive that fit it become a
/// bundle.
FeedFile unpack(FeedFile feed, const SpoolOptions& spooling, const std::string& member = "");

/// Opens one of the operator's own files, such as a list or a relation.
File open_unpacked(const std::filesystem::path& path);

}  // namespace pricefeed
