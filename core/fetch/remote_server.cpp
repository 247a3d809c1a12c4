#include "fetch/remote_server.hpp"

#include <cstring>

#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/socket.h>

#include "base/net/address.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/unpack/sha256.hpp"
#include "fetch/source_kinds.hpp"

namespace pricefeed {

namespace {

constexpr long slowest_bytes_per_second = 1024;

std::string charset_in(const std::string& content_type) {
  const std::string type = ascii_lower(content_type);
  const std::size_t at = type.find("charset=");
  const auto words = split(std::string_view(type).substr(std::min(at, type.size())), "=;,\"' ");
  return words.size() < 2 || words[1] == "binary" ? "" : std::string(words[1]);
}

/// The address in `<address>; rel="next"`, among other such links.
std::string next_link_in(const std::string& links) {
  static const RE2 link(R"(<([^<>]*)>((?:[^"<]|"(?:[^"\\]|\\.)*")*))", RE2::Latin1);
  static const RE2 next(
      R"((?i)^(?:[^"]|"(?:[^"\\]|\\.)*")*;\s*rel\s*=\s*(?:["'](?:[^"']*\s)?)?next(?:["'\s;,]|$))",
      RE2::Latin1);
  re2::StringPiece rest(links);
  for (std::string address, parameters; RE2::FindAndConsume(&rest, link, &address, &parameters);) {
    if (RE2::PartialMatch(parameters, next)) {
      return address;
    }
  }
  return "";
}

std::optional<std::int64_t> first_number_in(const Curl& curl, std::initializer_list<const char*> headers) {
  for (const char* name : headers) {
    if (const auto number = parse_integer(curl.header(name))) {
      return number;
    }
  }
  return std::nullopt;
}

bool lacks_rsa_sha2() {
  const char* library = curl_version_info(CURLVERSION_NOW)->libssh_version;
  return library != nullptr && std::string_view(library).starts_with("libssh2/") &&
         ::strverscmp(library, "libssh2/1.11") < 0;
}

/// In any file format, an RSA key of 2,048 bits or more is over twice the size of an elliptic-curve key.
bool is_rsa_key(const std::filesystem::path& path) {
  constexpr std::uintmax_t largest_other_key = 1200;
  std::error_code unreadable;
  const auto size = std::filesystem::file_size(path, unreadable);
  return !unreadable && size > largest_other_key;
}

/// One request to one server. Redirects are left to the caller, so that each hop is judged by itself.
class Request {
 public:
  /// `typed` is the URL in the shop's settings, and `target` where its redirects have led.
  Request(const Url& typed, const Url& target, const FetchOptions& options, const Validators& validators,
          const SpoolOptions& spooling, const DownloadSession& session);

  /// Gives `sink` the feed, and never the body of an error or redirect. Throws a Refusal.
  Response send(RequestKind ask, const ByteSink& sink);

 private:
  void guard_addresses();
  void verify_host_key();
  void log_in();
  bool is_http() const { return target_.scheme.starts_with("http"); }
  Response http_response(long status, RequestKind ask) const;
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

Request::Request(const Url& typed, const Url& target, const FetchOptions& options,
                 const Validators& validators, const SpoolOptions& spooling, const DownloadSession& session)
    : typed_(typed),
      target_(target),
      options_(options),
      spooling_(spooling),
      conditional_(!validators.empty()),
      uses_digest_(session.uses_digest),
      curl_(target.without_login, feed_protocols, spooling.stop) {
  curl_.set(CURLOPT_TIMEOUT, options.timeout.count());
  curl_.set(CURLOPT_CONNECTTIMEOUT, std::min(options.stall_timeout, Seconds(30)).count());
  curl_.set(CURLOPT_SERVER_RESPONSE_TIMEOUT, options.stall_timeout.count());
  curl_.set(CURLOPT_LOW_SPEED_TIME, options.stall_timeout.count());
  curl_.set(CURLOPT_LOW_SPEED_LIMIT, slowest_bytes_per_second);
  curl_.set(CURLOPT_BUFFERSIZE, 256L << 10);
  curl_.set(CURLOPT_USE_SSL, static_cast<long>(options.ftp_tls ? CURLUSESSL_ALL : CURLUSESSL_NONE));
  curl_.set_text(CURLOPT_CAINFO, options.ca_file);
  curl_.set_text(CURLOPT_USERAGENT, options.user_agent);
  curl_.use(session.share);

  // The body is unpacked by its content: libcurl's own decoder takes a gzip stream that is cut off.
  curl_.add_to_list(CURLOPT_HTTPHEADER, "Accept-Encoding: gzip");
  if (!validators.etag.empty()) {
    curl_.add_to_list(CURLOPT_HTTPHEADER, "If-None-Match: " + validators.etag);
  } else if (!validators.last_modified.empty()) {
    curl_.add_to_list(CURLOPT_HTTPHEADER, "If-Modified-Since: " + validators.last_modified);
  }
  if (!options.allow_private) {
    guard_addresses();
  }
  if (target.scheme == "sftp") {
    verify_host_key();
  }
  if (typed.shares_login_with(target)) {
    log_in();
  }
}

// Checked where the socket is made, so that no second DNS answer can slip in after the check.
void Request::guard_addresses() {
  curl_.set(CURLOPT_OPENSOCKETDATA, this);
  curl_.set(
      CURLOPT_OPENSOCKETFUNCTION, +[](void* data, curlsocktype, curl_sockaddr* peer) -> curl_socket_t {
        auto& self = *static_cast<Request*>(data);
        curl_socket_t opened = CURL_SOCKET_BAD;
        self.curl_.guard.run([&] {
          if (const Address address = Address::of(peer->addr);
              may_connect(address, self.options_.trusts_typed_host ? self.typed_.host : "")) {
            opened = ::socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
          } else {
            self.refused_address_ = address.to_string();
          }
        });
        return opened;
      });
}

void Request::verify_host_key() {
  // Without a file of known hosts, libcurl would accept any key.
  curl_.set_text(CURLOPT_SSH_KNOWNHOSTS, options_.known_hosts.empty() ? "/dev/null" : options_.known_hosts);
  curl_.set(CURLOPT_SSH_KEYDATA, this);
  curl_.set(
      CURLOPT_SSH_KEYFUNCTION,
      +[](CURL*, const curl_khkey*, const curl_khkey* offered, curl_khmatch match, void* data) -> int {
        auto& self = *static_cast<Request*>(data);
        bool trusted = false;
        self.curl_.guard.run([&] {
          Sha256 sha;
          sha.add({offered->key, offered->len});
          std::string fingerprint = "SHA256:" + sha.base64();
          std::erase(fingerprint, '=');
          const std::string& pinned = self.options_.host_key;
          trusted = pinned.empty() ? match == CURLKHMATCH_OK : pinned == fingerprint;
          self.refused_host_key_ = trusted ? "" : fingerprint;
        });
        return trusted ? CURLKHSTAT_FINE : CURLKHSTAT_REJECT;
      });
}

void Request::log_in() {
  const std::string& username = options_.username.empty() ? typed_.username : options_.username;
  has_login_ = !username.empty();
  curl_.set_text(CURLOPT_USERNAME, username);
  // Basic is sent unasked, since some servers never ask.
  curl_.set(CURLOPT_HTTPAUTH, uses_digest_ ? CURLAUTH_DIGEST : CURLAUTH_BASIC);
  const std::string& password = options_.password.empty() ? typed_.password : options_.password;
  curl_.set_text(CURLOPT_PASSWORD, password);
  curl_.set_text(CURLOPT_KEYPASSWD, password);
  curl_.set_text(CURLOPT_SSH_PRIVATE_KEYFILE, options_.ssh_key);
  // Never the keys in the home folder or the agent of whoever runs the import.
  curl_.set(CURLOPT_SSH_AUTH_TYPES,
            static_cast<long>(options_.ssh_key.empty() ? CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD
                                                       : CURLSSH_AUTH_PUBLICKEY));
  for (const auto& [name, value] : options_.headers) {
    curl_.add_to_list(CURLOPT_HTTPHEADER, fmt::format("{}: {}", name, value));
  }
}

Response Request::send(RequestKind ask, const ByteSink& sink) {
  curl_.set(CURLOPT_DIRLISTONLY, ask == RequestKind::listing ? 1L : 0L);
  curl_.set(CURLOPT_NOBODY, ask == RequestKind::status ? 1L : 0L);
  curl_.set(CURLOPT_FILETIME, ask == RequestKind::status ? 1L : 0L);
  sink_ = &sink;
  curl_.set(CURLOPT_WRITEDATA, this);
  curl_.set(
      CURLOPT_WRITEFUNCTION, +[](char* bytes, std::size_t, std::size_t size, void* data) -> std::size_t {
        auto& self = *static_cast<Request*>(data);
        const bool is_feed = !self.is_http() || self.curl_.info<long>(CURLINFO_RESPONSE_CODE) == 200;
        const auto receive = [&] {
          check_size(self.curl_.info<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T), self.spooling_);
          (*self.sink_)({bytes, size});
        };
        return is_feed && self.curl_.guard.run(receive) ? size : 0;
      });
  const CURLcode code = curl_.perform();
  const auto status = curl_.info<long>(CURLINFO_RESPONSE_CODE);
  const bool body_declined = is_http() && status > 200;
  const bool is_gone_or_folder = code == CURLE_REMOTE_FILE_NOT_FOUND || code == CURLE_SSH;
  if (ask == RequestKind::status && is_gone_or_folder) {
    return {.is_no_file = true};
  }
  if (code != CURLE_OK && !body_declined) {
    refuse_transfer(code);
  }
  return is_http() ? http_response(status, ask)
                   : Response{.size = curl_.info<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T),
                              .modified = Time(Seconds(
                                  std::max<curl_off_t>(curl_.info<curl_off_t>(CURLINFO_FILETIME_T), 0)))};
}

Response Request::http_response(long status, RequestKind ask) const {
  if (status == 304 && conditional_) {
    return {.not_modified = true};
  }
  if (const std::string location = curl_.header("Location"); status / 100 == 3 && !location.empty()) {
    return {.redirect = location};
  }
  if (status == 401 && has_login_ && !uses_digest_ &&
      (curl_.info<unsigned long>(CURLINFO_HTTPAUTH_AVAIL) & CURLAUTH_DIGEST) != 0) {
    return {.asks_for_digest = true};
  }
  if (status != 200 && (status != 204 || ask != RequestKind::page)) {
    refuse_status(status);
  }
  Response response{
      .validators = {curl_.header("ETag"), curl_.header("Last-Modified")},
      .charset = charset_in(curl_.header("Content-Type")),
      .next_page = next_link_in(curl_.headers("Link")),
      .total_records =
          first_number_in(curl_, {"X-Total-Count", "X-WP-Total", "X-Pagination-Total-Count", "X-Total"}),
      .total_pages = first_number_in(curl_, {"X-Total-Pages", "X-WP-TotalPages", "X-Pagination-Page-Count"})};
  // A file that was served in the second in which it was written may change again within that second.
  if (response.validators.last_modified == curl_.header("Date")) {
    response.validators.last_modified.clear();
  }
  return response;
}

void Request::refuse_status(long status) const {
  const Code code = status == 401 ? Code::login_refused : Code::http_status;
  auto refusal = Refusal::with_fix(code, "{} answered with HTTP {}.", target_.host, status);
  if (status == 408 || status == 429 || status >= 500) {
    const Seconds retry_after(curl_.info<curl_off_t>(CURLINFO_RETRY_AFTER));
    refusal.retry_after = std::clamp<Seconds>(retry_after, Seconds(0), std::chrono::days(1));
    throw PassingFailure(refusal);
  }
  throw Refusal(refusal);
}

/// Before version 1.11, libssh2 signs with RSA keys only by SHA-1, which OpenSSH has refused since 8.8.
void Request::refuse_if_ssh_keys(CURLcode code) const {
  if (target_.scheme != "sftp" || !lacks_rsa_sha2()) {
    return;
  }
  if (code == CURLE_FAILED_INIT &&
      curl_.detail().find("Unable to exchange encryption keys") != std::string::npos) {
    throw Refusal(Code::download_failed,
                  fmt::format("{} has no kind of host key or cipher that this system's libssh2 can use. Most "
                              "often it has only an RSA host key with SHA-2 signatures (rsa-sha2), or "
                              "known_hosts lists only that one. An Ed25519 or ECDSA host key works.",
                              target_.host));
  }
  if (code == CURLE_LOGIN_DENIED && !options_.ssh_key.empty() && is_rsa_key(options_.ssh_key)) {
    throw Refusal(Code::login_refused,
                  fmt::format("{} did not accept the RSA key in ssh_key. Most servers require SHA-2 "
                              "signatures (rsa-sha2) from such a key, which this system's libssh2 cannot "
                              "make. An Ed25519 or ECDSA key works: ssh-keygen -t ed25519.",
                              target_.host));
  }
}

void Request::refuse_transfer(CURLcode code) const {
  const std::string& host = target_.host;
  const auto failure = [&](Code reason, std::string_view what) {
    return Refusal::with_fix(reason, "The download from {} failed: {}.", host, printable(what, 200));
  };
  if (code == CURLE_COULDNT_CONNECT && !refused_address_.empty() &&
      curl_.info<long>(CURLINFO_OS_ERRNO) == 0) {
    throw Refusal::with_fix(Code::address_refused, "{} leads to {}, which is not a public address.", host,
                            refused_address_);
  }
  if (!refused_host_key_.empty()) {
    throw Refusal(
        Code::server_unverified,
        fmt::format("{} shows a host key that is not trusted. If the shop confirms it, set host_key = \"{}\" "
                    "under [download].",
                    host, refused_host_key_));
  }
  refuse_if_ssh_keys(code);
  // libcurl reports this answer as a time-out.
  if (target_.scheme.starts_with("ftp") && curl_.info<long>(CURLINFO_RESPONSE_CODE) == 421) {
    throw PassingFailure(Code::download_failed,
                         fmt::format("{} answered with FTP 421: it is busy, or has too many connections. If "
                                     "that lasts, check the server's limit on connections.",
                                     host));
  }
  // libcurl's detailed words are used only where they cannot hold the URL's path.
  const char* summary = curl_easy_strerror(code);
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT: throw failure(Code::download_timeout, curl_.detail());
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE: throw failure(Code::server_unverified, curl_.detail());
    case CURLE_LOGIN_DENIED: throw failure(Code::login_refused, summary);
    case CURLE_REMOTE_FILE_NOT_FOUND:
    case CURLE_REMOTE_ACCESS_DENIED:
    case CURLE_USE_SSL_FAILED: throw failure(Code::download_failed, summary);
    default: throw PassingFailure(failure(Code::download_failed, summary));
  }
}

Url redirected(const Url& from, const std::string& location) {
  const auto to = from.resolve(location);
  if (!to || (to->scheme != "https" && (to->scheme != "http" || from.scheme == "https"))) {
    throw Refusal::with_fix(Code::redirect_refused, "{} redirects from {} to {}, which is not followed.",
                            from.host, from.scheme, to ? to->scheme : "an invalid address");
  }
  return *to;
}

}  // namespace

RemoteServer::Answer RemoteServer::try_once(Url target, RequestKind ask, const Validators& validators) {
  constexpr int most_redirects = 10;
  for (int redirects = 0; redirects <= most_redirects;) {
    Response response;
    FeedFile file = spool(spooling_, [&](const ByteSink& sink) {
      response = Request(typed_, target, options_, validators, spooling_, session_).send(ask, sink);
    });
    if (response.asks_for_digest) {
      session_.uses_digest = true;
    } else if (response.redirect.empty()) {
      return {response.not_modified ? std::nullopt : std::optional(std::move(file)), response,
              std::move(target)};
    } else {
      target = redirected(target, response.redirect);
      ++redirects;
    }
  }
  throw Refusal::with_fix(Code::redirect_refused, "{} redirects more than {} times.", typed_.host,
                          most_redirects);
}

RemoteServer::Answer RemoteServer::get(const Url& target, RequestKind ask, const Validators& validators) {
  return with_retries(options_, spooling_.stop, [&] { return try_once(target, ask, validators); });
}

}  // namespace pricefeed
