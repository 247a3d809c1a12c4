#pragma once

#include "feed/unpack/bundle.hpp"
#include "fetch/download.hpp"
#include "store/state_folder.hpp"

namespace pricefeed {

/// A shop's kept file as if it had just been fetched, for a dry run. Its checksum is taken on trust. Nothing
/// when the file is gone.
inline std::optional<Download> kept_download(const StateFolder& folder, const std::string& shop,
                                             const std::string& checksum, const std::string& charset) {
  auto file = folder.open_kept(shop, checksum);
  if (!file) {
    return std::nullopt;
  }
  const std::int64_t size = content_size(*file);
  return Download{FeedFile{std::move(*file), size, checksum}, {}, charset};
}

}  // namespace pricefeed
