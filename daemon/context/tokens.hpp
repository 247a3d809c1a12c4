#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/report.hpp"

namespace pricefeed {

/// What a token stands for.
struct Grant {
  std::string id{};
  std::string shop{};  ///< Empty for an admin.
  std::string name{};  ///< Whose it is.
  std::string created_by{};
  Time expires_at{};

  bool is_admin() const { return shop.empty(); }

  /// How the log of overrides names the token's holder.
  std::string who() const {
    return (name.empty() ? is_admin() ? "admin" : shop : name) + " (token " + id + ")";
  }
};

inline constexpr std::string_view no_valid_token =
    "The token is missing, invalid, expired or revoked. Send it as `Authorization: Bearer TOKEN`.";

/// A shop is not told the operator's hints, nor of the site's own files.
inline std::string told_to(const Grant& grant, const Reason& reason) {
  return grant.is_admin() ? reason.message() : told_to_shop(reason);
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

}  // namespace pricefeed
