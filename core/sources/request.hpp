#pragma once

#include <string>

#include "model/report.hpp"
#include "net/curl.hpp"
#include "net/fetch_options.hpp"
#include "net/url.hpp"
#include "unpack/feed_file.hpp"

namespace pricefeed {

/// What a request wants.
enum class Ask : std::uint8_t {
  file,
  page,     ///< A file, which may be HTTP's "no content".
  listing,  ///< The names in a folder of FTP or SFTP, one to a line.
  status,   ///< Only the size and the time of a file there.
};

struct Response {
  bool not_modified = false;
  bool asks_for_digest = false;  ///< The server refuses a Basic login, and offers Digest.
  std::string redirect{};
  Validators validators{};
  std::string charset{};

  // What HTTP's headers say about pages.
  std::string next_page{};
  std::optional<std::int64_t> total_records{};
  std::optional<std::int64_t> total_pages{};

  // The answer to `Ask::status`. The time is 0 when the server does not tell it.
  bool is_no_file = false;
  std::int64_t size = 0;
  Time modified{};
};

/// What the requests of one download have in common.
struct DownloadSession {
  CurlShare share = make_curl_share();
  bool uses_digest = false;
};

/// One request to one server. Redirects are left to the caller, so that each hop is judged by itself.
class Request {
 public:
  /// `typed` is the URL in the shop's settings, and `target` where its redirects have led.
  Request(const Url& typed, const Url& target, const FetchOptions& options, const Validators& validators,
          const SpoolOptions& spooling, const DownloadSession& session);

  /// Gives `sink` the feed, and never the body of an error or redirect. Throws a Refusal.
  Response send(Ask ask, const ByteSink& sink);

 private:
  void guard_addresses();
  void verify_host_key();
  void log_in();
  void receive(std::string_view bytes);
  bool is_http() const { return target_.scheme.starts_with("http"); }
  Response http_response(long status, Ask ask) const;
  [[noreturn]] void refuse_status(long status) const;
  [[noreturn]] void refuse_transfer(CURLcode code) const;
  void refuse_if_ssh_keys(CURLcode code) const;

  const Url& typed_;
  const Url& target_;
  const FetchOptions& options_;
  const SpoolOptions& spooling_;
  bool conditional_;
  bool uses_digest_;
  bool has_login_ = false;
  const ByteSink* sink_ = nullptr;
  std::string refused_address_;
  std::string refused_host_key_;
  Curl curl_;
};

}  // namespace pricefeed
