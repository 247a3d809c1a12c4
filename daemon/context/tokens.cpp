#include "context/tokens.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/core.h>
#include <jwt.h>

#include "base/json/json.hpp"
#include "base/json/json_writer.hpp"
#include "base/os/c_library.hpp"
#include "base/os/output_file.hpp"
#include "base/os/random.hpp"
#include "base/text/hex.hpp"
#include "base/text/text.hpp"
#include "feed/unpack/sha256.hpp"

namespace pricefeed {

namespace fs = std::filesystem;

namespace {

using Jwt = Handle<jwt_t, jwt_free>;

constexpr const char* key_name = "key";
constexpr std::size_t key_size = 32;

void write_privately(const fs::path& path, std::string_view content) {
  OutputFile file(path, 0600);
  file.append(content);
  file.commit();
}

std::optional<std::string> read_if_there(const fs::path& path) {
  const auto file = File::open_if_there(path);
  return file ? std::optional(file->head(static_cast<std::size_t>(file->status().st_size))) : std::nullopt;
}

const unsigned char* bytes_of(const std::string& key) {
  return reinterpret_cast<const unsigned char*>(key.data());
}

std::string sign(const std::string& claims, const std::string& key) {
  jwt_t* made = nullptr;
  jwt_new(&made);
  const Jwt jwt(made);
  const bool is_ready = jwt && jwt_add_grants_json(made, claims.c_str()) == 0 &&
                        jwt_set_alg(made, JWT_ALG_HS256, bytes_of(key), key_size) == 0;
  const Handle<char, std::free> token(is_ready ? jwt_encode_str(made) : nullptr);
  if (!token) {
    throw std::runtime_error("libjwt cannot sign a token");
  }
  return token.get();
}

std::string to_json(const Grant& grant) {
  return JsonObject()
      .text("id", grant.id)
      .text("shop", grant.shop)
      .text("role", name_of(grant.role))
      .text("name", grant.name)
      .text("created_by", grant.created_by)
      .number("expires_at", grant.expires_at.time_since_epoch().count())
      .str();
}

}  // namespace

std::string Tokens::create(Grant& grant, Time now) const {
  fs::create_directories(folder_);
  fs::permissions(folder_, fs::perms::owner_all);
  File lock = File::open(folder_);
  const std::lock_guard turn(lock);
  if (read_if_there(folder_ / key_name).value_or("").size() != key_size) {
    write_privately(folder_ / key_name, random_bytes(key_size));
  }
  grant.id = to_hex(random_bytes(6));
  write_privately(folder_ / (grant.id + ".json"), to_json(grant));
  JsonObject claims;
  claims.text("jti", grant.id)
      .text("sub", grant.is_staff() ? std::string(name_of(grant.role)) : "shop:" + grant.shop);
  claims.number("iat", now.time_since_epoch().count())
      .number("exp", grant.expires_at.time_since_epoch().count());
  return sign(claims.str(), read_file(folder_ / key_name));
}

std::string Tokens::id_of(const std::string& token) const {
  const std::string key = read_if_there(folder_ / key_name).value_or("");
  jwt_t* decoded = nullptr;
  if (key.size() != key_size || jwt_decode(&decoded, token.c_str(), bytes_of(key), key_size) != 0) {
    return "";
  }
  const Jwt jwt(decoded);
  const char* id = jwt_get_alg(decoded) == JWT_ALG_HS256 ? jwt_get_grant(decoded, "jti") : nullptr;
  return id != nullptr ? id : "";
}

std::optional<Grant> Tokens::find(const std::string& id) const {
  const auto text = id.empty() ? std::nullopt : read_if_there(folder_ / (id + ".json"));
  if (!text) {
    return std::nullopt;
  }
  const Json json = Json::parse(*text);
  const auto member = [&](std::string_view key) {
    return json.find(key) != nullptr ? json.find(key)->text : "";
  };
  return Grant{id,
               member("shop"),
               member("name"),
               member("created_by"),
               Time(Seconds(parse_integer(member("expires_at")).value_or(0))),
               json.find("role") != nullptr ? role_named(member("role")) : Role::admin};
}

std::optional<Grant> Tokens::verify(const std::string& token, Time now) const {
  return valid_grant(id_of(token), now);
}

std::optional<Grant> Tokens::valid_grant(const std::string& id, Time now) const {
  const auto grant = find(id);
  return grant && now < grant->expires_at ? grant : std::nullopt;
}

std::vector<Grant> Tokens::all() const {
  std::vector<Grant> grants;
  for (const auto& entry : fs::exists(folder_) ? fs::directory_iterator(folder_) : fs::directory_iterator()) {
    if (const auto grant = entry.path().extension() == ".json" ? find(entry.path().stem()) : std::nullopt) {
      grants.push_back(*grant);
    }
  }
  std::ranges::sort(grants, {},
                    [](const Grant& grant) { return std::tie(grant.shop, grant.expires_at, grant.id); });
  return grants;
}

void Tokens::revoke(const Grant& grant) const {
  fs::remove(folder_ / (grant.id + ".json"));
  File::open(folder_).sync();
}

std::int64_t Tokens::revoke_all_of(const std::string& shop) const {
  std::vector<Grant> grants = all();
  std::erase_if(grants, [&](const Grant& grant) { return grant.shop != shop; });
  for (const Grant& grant : grants) {
    revoke(grant);
  }
  return std::ssize(grants);
}

SignInTickets::SignInTickets(const fs::path& state_dir, Kind kind)
    : tokens_(state_dir), folder_(state_dir / "tokens" / (kind == Kind::session ? "sessions" : "links")) {}

// Named by its hash, so that a list of the files lets no one in.
fs::path SignInTickets::path_of(const std::string& secret) const {
  Sha256 sha;
  sha.add(secret);
  return folder_ / sha.hex();
}

std::optional<Grant> SignInTickets::grant_in(const fs::path& path, Time now) const {
  const auto file = File::open_if_there(path);
  const std::string text = file ? file->head(100) : "";
  const std::vector<std::string_view> words = split(text, " ");
  const bool is_valid = words.size() == 2 && now < Time(Seconds(parse_integer(words[1]).value_or(0)));
  return is_valid ? tokens_.valid_grant(std::string(words[0]), now) : std::nullopt;
}

std::string SignInTickets::issue(const Grant& grant, Time expires_at, Time now) const {
  fs::create_directories(folder_);
  for (const auto& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension().empty() && !grant_in(entry.path(), now)) {
      fs::remove(entry.path());
    }
  }
  std::string secret = to_hex(random_bytes(24));
  write_privately(path_of(secret), fmt::format("{} {}", grant.id, expires_at.time_since_epoch().count()));
  return secret;
}

std::optional<Grant> SignInTickets::verify(const std::string& secret, Time now) const {
  return grant_in(path_of(secret), now);
}

bool SignInTickets::end(const std::string& secret) const {
  const bool was_there = fs::remove(path_of(secret));
  if (was_there) {
    File::open(folder_).sync();
  }
  return was_there;
}

}  // namespace pricefeed
