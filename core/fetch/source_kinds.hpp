#pragma once

#include <algorithm>

#include "base/os/interrupted.hpp"
#include "fetch/download.hpp"

namespace pricefeed {

// Each kind of source has a file of its own, and `download` chooses among them.

/// A path. Its size and checksum serve as an ETag, so an unchanged file is only hashed.
Download fetch_local_file(const ShopSettings& shop, const Validators& validators,
                          const SpoolOptions& spooling);

/// Throws a Refusal unless it is a regular file that can be read.
File open_local(const std::string& path);

/// Copies a local file as it is. Throws a PassingFailure when the file changes meanwhile.
FeedFile copy_local(const std::string& path, const SpoolOptions& spooling);

/// One file on an FTP or SFTP server.
Download fetch_ftp_file(const ShopSettings& shop, const Validators& validators, const SpoolOptions& spooling);

/// A web address, with all the pages that follow it.
Download fetch_web_pages(const ShopSettings& shop, const Validators& validators,
                         const SpoolOptions& spooling);

/// The newest complete file that fits a name with a `*`, in a local folder or on an FTP or SFTP server.
Download fetch_newest_file(const ShopSettings& shop, const Validators& validators,
                           const SpoolOptions& spooling);

/// Calls `attempt` again after a PassingFailure, as often and as late as the options and the server say.
template <class Attempt>
auto with_retries(const FetchOptions& options, const std::stop_token& stop, const Attempt& attempt) {
  constexpr Seconds longest_wait{60};  // A server that asks for more patience is left for a later round.
  for (int failures = 0;; ++failures) {
    try {
      return attempt();
    } catch (const PassingFailure& failure) {
      if (failures >= options.retries || failure.retry_after > longest_wait) {
        throw;
      }
      sleep_for(std::max(failure.retry_after, std::min(options.retry_delay * (1 << failures), longest_wait)),
                stop);
    }
  }
}

}  // namespace pricefeed
