#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "base/time/time.hpp"

namespace pricefeed {

struct FetchOptions {
  std::string url;  ///< Or an absolute path.
  std::string username;
  std::string password;
  std::map<std::string, std::string> headers;
  std::string user_agent = "pricefeed";
  std::filesystem::path ca_file;
  bool ftp_tls = false;
  std::string host_key;
  std::filesystem::path known_hosts;
  std::filesystem::path ssh_key;
  bool allow_private = false;
  bool trusts_typed_host = true;  ///< The operator has written the URL, so its own host may be a private one.
  std::string page_parameter;
  Seconds settle_time{3};
  Seconds timeout = std::chrono::minutes(30);
  Seconds stall_timeout = std::chrono::minutes(2);
  std::int64_t retries = 2;
  Seconds retry_delay{2};
  std::int64_t max_size = std::int64_t{8} << 30;
};

/// What an HTTP server is told so that it can answer "not modified".
struct Validators {
  std::string etag{};
  std::string last_modified{};
  Time received_at{};  ///< When the server last sent the file with them.

  /// The checksum and charset of the bytes as they were sent. The server is not told, but the same bytes are
  /// not unpacked again.
  std::string sent{};

  bool empty() const { return etag.empty() && last_modified.empty(); }
};

}  // namespace pricefeed
