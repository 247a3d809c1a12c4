#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/report.hpp"

namespace pricefeed {

/// What one of the site's own people may do. Each role includes those before it.
enum class Role : std::uint8_t {
  viewer,  ///< Sees every page of the console.
  editor,  ///< Also acts there.
  admin,   ///< Also uses the API.
};

inline constexpr auto role_names = std::to_array<std::string_view>({"viewer", "editor", "admin"});

constexpr std::string_view name_of(Role role) {
  return role_names.at(static_cast<std::size_t>(role));
}

/// A name that is not known gives the fewest rights.
constexpr Role role_named(std::string_view name) {
  return name == name_of(Role::admin)    ? Role::admin
         : name == name_of(Role::editor) ? Role::editor
                                         : Role::viewer;
}

/// What a token stands for.
struct Grant {
  std::string id{};
  std::string shop{};  ///< Empty for the site's own people.
  std::string name{};  ///< Whose it is.
  std::string created_by{};
  Time expires_at{};
  Role role = Role::admin;  ///< It counts only without a shop.

  bool is_staff() const { return shop.empty(); }
  bool can_edit() const { return is_staff() && role >= Role::editor; }
  bool is_admin() const { return is_staff() && role == Role::admin; }

  std::string holder() const { return !name.empty() ? name : is_staff() ? std::string(name_of(role)) : shop; }

  /// How the log of overrides names the token's holder.
  std::string who() const { return holder() + " (token " + id + ")"; }
};

inline constexpr std::string_view no_valid_token =
    "The token is missing, invalid, expired, revoked or for the console alone. Send it as `Authorization: "
    "Bearer TOKEN`.";

/// A shop is not told the operator's hints, nor of the site's own files.
inline std::string told_to(const Grant& grant, const Reason& reason) {
  return grant.is_staff() ? reason.message() : told_to_shop(reason);
}

/// Bearer tokens: JWTs, each valid while its file is in the state folder's `tokens/`. They are not in the
/// database, because the site reads that, and a restored backup must not undo a revocation.
class Tokens {
 public:
  explicit Tokens(const std::filesystem::path& state_dir) : folder_(state_dir / "tokens") {}

  /// Gives the grant its id.
  std::string create(Grant& grant, Time now) const;

  /// The token's grant, if it is signed and neither expired nor revoked.
  std::optional<Grant> verify(const std::string& token, Time now) const;

  /// The grant of the token with that id, unless it is expired or revoked.
  std::optional<Grant> valid_grant(const std::string& id, Time now) const;

  /// All grants, the expired ones too.
  std::vector<Grant> all() const;
  void revoke(const Grant& grant) const;

  /// Returns how many there were.
  std::int64_t revoke_all_of(const std::string& shop) const;

  /// The id of a token that was signed here, valid or not; else empty.
  std::string id_of(const std::string& token) const;

 private:
  std::optional<Grant> find(const std::string& id) const;

  std::filesystem::path folder_;
};

/// Random secrets that stand for a token in a browser, so that the token itself never gets there. Each is
/// valid while its file is in the state folder's `tokens/`, and while that token is.
class SignInTickets {
 public:
  enum class Kind : std::uint8_t {
    session,  ///< In the cookie, from signing in until signing out.
    link,     ///< In a link that signs in once.
  };

  SignInTickets(const std::filesystem::path& state_dir, Kind kind);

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
