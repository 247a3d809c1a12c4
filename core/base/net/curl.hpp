#pragma once

#include <array>
#include <stdexcept>
#include <stop_token>
#include <string>

#include <curl/curl.h>

#include "base/os/c_library.hpp"

namespace pricefeed {

/// Holds the cookies and the open connections of the transfers that share it, which follow each other.
using CurlShare = Handle<CURLSH, curl_share_cleanup>;
CurlShare make_curl_share();

/// One libcurl transfer, held to the given protocols and deaf to the environment's proxies.
class Curl {
 public:
  Curl(const std::string& url, const char* protocols, std::stop_token stop);
  Curl(const Curl&) = delete;
  Curl& operator=(const Curl&) = delete;

  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(handle_.get(), option, value); code != CURLE_OK) {
      throw std::runtime_error(std::string("libcurl refuses an option: ") + curl_easy_strerror(code));
    }
  }

  /// Leaves libcurl's default for empty text.
  void set_text(CURLoption option, const std::string& text);

  /// The share outlives the transfer.
  void use(const CurlShare& share);

  /// Adds to the one list that a transfer has: HTTP headers, or a mail's recipients.
  void add_to_list(CURLoption option, const std::string& item);

  template <class Value>
  Value info(CURLINFO what) const {
    Value value{};
    curl_easy_getinfo(handle_.get(), what, &value);
    return value;
  }

  /// The value of a header of the response; empty when it is missing.
  std::string header(const char* name) const;

  /// The values of a header that may stand several times, with commas between them.
  std::string headers(const char* name) const;

  /// Throws what a callback threw, or Interrupted.
  CURLcode perform();

  /// libcurl's own words for the failure. They may quote the URL's path.
  std::string detail() const { return detail_.data(); }

  /// Callbacks run their work in this guard.
  CallbackGuard guard;

 private:
  Handle<curl_slist, curl_slist_free_all> list_;
  Handle<CURL, curl_easy_cleanup> handle_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::stop_token stop_;
};

}  // namespace pricefeed
