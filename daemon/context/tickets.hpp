#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "context/tokens.hpp"

namespace pricefeed {

/// Random secrets that stand for a token in a browser, so that the token itself never gets there. Each is
/// valid while its file is in the state folder's `tokens/`, and while that token is.
class Tickets {
 public:
  enum class Kind : std::uint8_t {
    session,  ///< In the cookie, from signing in until signing out.
    link,     ///< In a link that signs in once.
  };

  Tickets(const std::filesystem::path& state_dir, Kind kind);

  /// Returns the secret.
  std::string issue(const Grant& grant, Time expires_at, Time now) const;

  std::optional<Grant> verify(const std::string& secret, Time now) const;

  /// Ends a ticket. Returns false when it has ended already.
  bool end(const std::string& secret) const;

 private:
  std::filesystem::path path_of(const std::string& secret) const;
  std::optional<Grant> grant_in(const std::filesystem::path& path, Time now) const;

  Tokens tokens_;
  std::filesystem::path folder_;
};

}  // namespace pricefeed
