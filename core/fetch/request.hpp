#pragma once

#include <optional>
#include <string>

#include "fetch/curl.hpp"
#include "fetch/feed_file.hpp"
#include "fetch/options.hpp"
#include "fetch/url.hpp"
#include "model/report.hpp"
#include "model/validators.hpp"

namespace pricefeed {

struct Response {
  bool not_modified = false;
  std::string redirect{};
  Validators validators{};
  std::string charset{};
};

/// One request to one server. Redirects are left to the caller, so that each hop is judged by itself.
class Request {
 public:
  /// `typed` is the URL in the shop's settings, and `target` where its redirects have led.
  Request(const Url& typed, const Url& target, const FetchOptions& options, const Validators& validators,
          const Landing& landing);

  /// Gives `sink` the feed, and never the body of an error or redirect. Throws a Refusal.
  Response send(const ByteSink& sink);

 private:
  void guard_addresses();
  void verify_host_key();
  void log_in();
  void receive(std::string_view bytes);
  bool is_http() const { return target_.scheme.starts_with("http"); }
  Response http_response(long status) const;
  [[noreturn]] void refuse_status(long status) const;
  [[noreturn]] void refuse_transfer(CURLcode code) const;

  const Url& typed_;
  const Url& target_;
  const FetchOptions& options_;
  const Landing& landing_;
  bool conditional_;
  const ByteSink* sink_ = nullptr;
  std::string refused_address_;
  std::string refused_host_key_;
  Curl curl_;
};

}  // namespace pricefeed
