#include "base/net/url.hpp"

#include <algorithm>

#include <curl/curl.h>
#include <fmt/core.h>

#include "base/os/c_library.hpp"
#include "base/text/text.hpp"

namespace pricefeed {
namespace {

std::string part_of(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url, part, &text, flags);
  const Handle<char, curl_free> owner(text);
  return text != nullptr ? text : "";
}

/// A request line is ASCII, so other bytes after the host are percent-encoded, as a browser does.
std::string with_ascii_path(const std::string& url) {
  const std::size_t path = std::min(url.find_first_of("/?", url.find("://") + 3), url.size());
  std::string encoded = url.substr(0, path);
  for (const char c : std::string_view(url).substr(path)) {
    const auto byte = static_cast<unsigned char>(c);
    encoded += byte < 0x80 ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

/// Each reference is taken relative to the one before it.
std::optional<Url> combine(std::initializer_list<std::string_view> references) {
  const Handle<CURLU, curl_url_cleanup> handle(curl_url());
  CURLU* parts = handle.get();
  for (const std::string_view reference : references) {
    if (curl_url_set(parts, CURLUPART_URL, with_encoded_spaces(reference).c_str(), 0) != CURLUE_OK) {
      return std::nullopt;
    }
  }
  Url url;
  url.scheme = part_of(parts, CURLUPART_SCHEME);
  url.host = ascii_lower(part_of(parts, CURLUPART_HOST));
  std::erase_if(url.host, [](char c) { return c == '[' || c == ']'; });
  url.port = part_of(parts, CURLUPART_PORT, CURLU_DEFAULT_PORT);
  url.username = part_of(parts, CURLUPART_USER, CURLU_URLDECODE);
  url.password = part_of(parts, CURLUPART_PASSWORD, CURLU_URLDECODE);
  curl_url_set(parts, CURLUPART_USER, nullptr, 0);
  curl_url_set(parts, CURLUPART_PASSWORD, nullptr, 0);
  url.without_login = with_ascii_path(part_of(parts, CURLUPART_URL));
  return url;
}

void hide_secrets_of(const std::string& location, std::string& text, const FetchOptions& options) {
  constexpr std::size_t shortest_key = 6;
  const std::size_t start =
      is_url(location) ? location.find_first_of("/?", location.find("://") + 3) : std::string::npos;
  const std::string_view rest = std::string_view(location).substr(std::min(start, location.size()));
  const std::string_view path = rest.substr(0, rest.find('?'));
  std::vector<std::string_view> secrets = split(rest.substr(path.size()), "?&");
  secrets.insert(secrets.end(), {path, options.password});
  for (const auto& [name, value] : options.headers) {
    secrets.push_back(std::string_view(value).substr(value.rfind(' ') + 1));  // Without a "Bearer".
  }
  // A word such as `products` is no key, and the excerpt needs it.
  std::ranges::copy_if(split(rest, "/?&=."), std::back_inserter(secrets), [](std::string_view part) {
    return part.size() > 12 || std::ranges::any_of(part, is_digit);
  });
  for (const std::string_view secret : secrets) {
    for (auto at = text.find(secret); secret.size() >= shortest_key && at != std::string::npos;
         at = text.find(secret, at + 1)) {
      if (at == 0 || text[at - 1] != '<') {
        text.replace(at, secret.size(), "…");
      }
    }
  }
}

}  // namespace

std::optional<Url> Url::parse(const std::string& text) {
  return combine({text});
}

std::optional<Url> Url::resolve(const std::string& location) const {
  return combine({without_login, location});
}

bool is_url(std::string_view location) {
  const std::size_t end = location.find("://");
  return end != std::string_view::npos &&
         std::ranges::all_of(location.substr(0, end), [](char c) { return is_letter(c) || is_digit(c); });
}

bool is_feed_url(const std::string& text) {
  const auto url = Url::parse(text);
  return url && std::ranges::count(split(feed_protocols, ","), url->scheme) > 0;
}

bool is_mistyped_url(const std::string& text, const std::filesystem::path& folder) {
  const std::string start = text.substr(0, text.find_first_of("/?"));
  std::error_code unreachable;
  return start != text && start.find_first_of(".:") != std::string::npos && !start.starts_with('.') &&
         !std::filesystem::exists(folder / start, unreachable);
}

std::string location_from(const std::string& text, const std::filesystem::path& folder) {
  return text.empty() || is_url(text) || is_mistyped_url(text, folder)
             ? text
             : std::filesystem::absolute(folder / text).native();
}

bool Url::shares_login_with(const Url& other) const {
  const bool upgraded = port == "80" && other.scheme == "https" && other.port == "443";
  return host == other.host && (upgraded || (scheme == other.scheme && port == other.port));
}

void hide_secrets(std::string& text, const FetchOptions& options) {
  hide_secrets_of(options.url, text, options);
  if (is_url(options.url)) {  // The server may quote it as it was sent.
    hide_secrets_of(with_ascii_path(options.url), text, options);
  }
}

std::string shown_location(const std::string& location) {
  if (!is_url(location)) {
    return location;
  }
  const auto url = Url::parse(location);
  return url ? url->scheme + "://" + url->host + "/…" : "…";
}

std::string percent_encoded(std::string_view text) {
  const Handle<char, curl_free> encoded(curl_easy_escape(nullptr, std::string(text).c_str(), 0));
  return encoded ? encoded.get() : throw std::bad_alloc();
}

std::string percent_decoded(std::string_view text) {
  const Handle<char, curl_free> decoded(curl_easy_unescape(nullptr, std::string(text).c_str(), 0, nullptr));
  return decoded ? decoded.get() : throw std::bad_alloc();
}

}  // namespace pricefeed
