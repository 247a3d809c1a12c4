#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/net/fetch_options.hpp"

namespace pricefeed {

inline constexpr const char* feed_protocols = "http,https,ftp,ftps,sftp";

/// A URL, taken apart by the same parser that will request it.
struct Url {
  static std::optional<Url> parse(const std::string& text);

  /// Where a redirect's `location` leads from here.
  std::optional<Url> resolve(const std::string& location) const;

  /// Whether `other` is the same server, also after a move from plain HTTP to HTTPS.
  bool shares_login_with(const Url& other) const;

  std::string scheme;
  std::string host;  ///< In lower case; an IPv6 address without its brackets.
  std::string port;
  std::string username;
  std::string password;
  std::string without_login;
};

/// Whether a feed's location is a URL rather than a path.
bool is_url(std::string_view location);

/// Whether it is a valid URL of a kind that can be downloaded.
bool is_feed_url(const std::string& text);

/// Taken for a path, such a URL would be shown whole, with its keys.
bool is_mistyped_url(const std::string& text, const std::filesystem::path& folder);

/// A path made absolute, from `folder`. All else stays as it is.
std::string location_from(const std::string& text, const std::filesystem::path& folder);

/// All of a feed's location that may be shown: keys sit in a URL's path and query.
std::string shown_location(const std::string& location);

/// Takes from `text` the password, the headers' values, the URL's path, and each part of the URL that could
/// be a key.
void hide_secrets(std::string& text, const FetchOptions& options);

/// Percent-encodes all but letters, digits and `-._~`.
std::string percent_encoded(std::string_view text);
std::string percent_decoded(std::string_view text);

}  // namespace pricefeed
