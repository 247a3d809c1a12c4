#pragma once

#include "sources/request.hpp"

namespace pricefeed {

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
  Answer try_once(Url target, Ask ask, const Validators& validators = {});

  /// Also tries again after a failure that may pass.
  Answer get(const Url& target, Ask ask, const Validators& validators = {});

 private:
  const FetchOptions& options_;
  const SpoolOptions& spooling_;
  Url typed_;
  DownloadSession session_;
};

}  // namespace pricefeed
