#include "base/net/curl.hpp"

#include <new>

#include "base/os/interrupted.hpp"

namespace pricefeed {
namespace {

bool is_initialised() {
  static const CURLcode result = curl_global_init(CURL_GLOBAL_DEFAULT);
  return result == CURLE_OK;
}

template <class T>
T* start(T* (*make)()) {
  T* handle = is_initialised() ? make() : nullptr;
  return handle != nullptr ? handle : throw std::runtime_error("libcurl does not start");
}

int abort_when_stopped(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

CurlShare make_curl_share() {
  CurlShare share(start(curl_share_init));
  curl_share_setopt(share.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
  curl_share_setopt(share.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
  return share;
}

Curl::Curl(const std::string& url, const char* protocols, std::stop_token stop)
    : handle_(start(curl_easy_init)), stop_(std::move(stop)) {
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, protocols);
  set(CURLOPT_PROXY, "");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, abort_when_stopped);
  set(CURLOPT_XFERINFODATA, &stop_);
}

void Curl::set_text(CURLoption option, const std::string& text) {
  if (!text.empty()) {
    set(option, text.c_str());
  }
}

void Curl::use(const CurlShare& share) {
  set(CURLOPT_SHARE, share.get());
  set(CURLOPT_COOKIEFILE, "");  // Turns cookies on, and reads no file.
}

void Curl::add_to_list(CURLoption option, const std::string& item) {
  curl_slist* head = curl_slist_append(list_.get(), item.c_str());
  if (head == nullptr) {
    throw std::bad_alloc();
  }
  if (!list_) {
    list_.reset(head);
  }
  set(option, head);
}

std::string Curl::header(const char* name) const {
  curl_header* found = nullptr;
  return curl_easy_header(handle_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

std::string Curl::headers(const char* name) const {
  std::string values;
  curl_header* found = nullptr;
  for (std::size_t at = 0; curl_easy_header(handle_.get(), name, at, CURLH_HEADER, -1, &found) == CURLHE_OK;
       ++at) {
    values.append(at > 0 ? "," : "").append(found->value);
  }
  return values;
}

CURLcode Curl::perform() {
  const CURLcode code = curl_easy_perform(handle_.get());
  guard.rethrow();
  if (code != CURLE_OK && stop_.stop_requested()) {
    throw Interrupted();
  }
  return code;
}

}  // namespace pricefeed
