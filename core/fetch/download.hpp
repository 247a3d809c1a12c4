#pragma once

#include <optional>
#include <string>

#include "base/net/fetch_options.hpp"
#include "feed/unpack/feed_file.hpp"
#include "settings/shop_settings.hpp"

namespace pricefeed {

struct Download {
  std::optional<FeedFile> feed;  ///< Unpacked. Nothing when the server says that it is not modified.
  Validators validators{};
  std::string charset{};  ///< As the server names it.

  /// Set while a large local file is still being copied. Until then `feed` is the original, without a
  /// checksum.
  std::function<Download()> finish_copy{};

  /// Is called after the feed has been read, and before anything is made of it. Throws a PassingFailure when
  /// the original has changed meanwhile.
  void settle();
};

/// Fetches a shop's feed from whatever kind of source its `url` names, and unpacks it. Throws a Refusal, or
/// std::system_error when it cannot be stored.
Download download(const ShopSettings& shop, const Validators& validators, const SpoolOptions& spooling);

/// Fetches a feed that will not be imported, so a local file needs no copy and no checksum.
Download look_at(const ShopSettings& shop, const SpoolOptions& spooling);

}  // namespace pricefeed
