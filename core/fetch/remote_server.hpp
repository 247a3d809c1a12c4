#pragma once

#include <string>

#include "base/net/curl.hpp"
#include "base/net/url.hpp"
#include "feed/unpack/feed_file.hpp"

namespace pricefeed {

/// What a request wants.
enum class RequestKind : std::uint8_t {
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

/// The server that a shop's `url` names. Its requests share their cookies and connections.
class RemoteServer {
 public:
  struct Answer {
    std::optional<FeedFile> file;  ///< As it was sent. Nothing when it is not modified.
    Response response;
    Url url;  ///< Where the redirects have led.
  };

  /// It refers to both.
  RemoteServer(const FetchOptions& options, const SpoolOptions& spooling)
      : options_(options), spooling_(spooling), typed_(Url::parse(options.url).value()) {}

  /// The address in the settings.
  const Url& url() const { return typed_; }

  /// Follows redirects. Throws a Refusal.
  Answer try_once(Url target, RequestKind ask, const Validators& validators = {});

  /// Also tries again after a failure that may pass.
  Answer get(const Url& target, RequestKind ask, const Validators& validators = {});

 private:
  const FetchOptions& options_;
  const SpoolOptions& spooling_;
  Url typed_;
  DownloadSession session_;
};

}  // namespace pricefeed
