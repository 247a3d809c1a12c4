#include "context/tickets.hpp"

#include <fmt/core.h>

#include "os/output_file.hpp"
#include "os/random.hpp"
#include "text/hex.hpp"
#include "text/text.hpp"
#include "unpack/sha256.hpp"

namespace pricefeed {

namespace fs = std::filesystem;

Tickets::Tickets(const fs::path& state_dir, Kind kind)
    : tokens_(state_dir), folder_(state_dir / "tokens" / (kind == Kind::session ? "sessions" : "links")) {}

// Named by its hash, so that a list of the files lets no one in.
fs::path Tickets::path_of(const std::string& secret) const {
  Sha256 sha;
  sha.add(secret);
  return folder_ / sha.hex();
}

std::optional<Grant> Tickets::grant_in(const fs::path& path, Time now) const {
  const auto file = File::open_if_there(path);
  const std::string text = file ? file->head(100) : "";
  const std::vector<std::string_view> words = split(text, " ");
  const bool is_valid = words.size() == 2 && now < Time(Seconds(parse_integer(words[1]).value_or(0)));
  return is_valid ? tokens_.valid_grant(std::string(words[0]), now) : std::nullopt;
}

std::string Tickets::issue(const Grant& grant, Time expires_at, Time now) const {
  fs::create_directories(folder_);
  for (const auto& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension().empty() && !grant_in(entry.path(), now)) {
      fs::remove(entry.path());
    }
  }
  std::string secret = to_hex(random_bytes(24));
  OutputFile file(path_of(secret), 0600);
  file.append(fmt::format("{} {}", grant.id, expires_at.time_since_epoch().count()));
  file.commit();
  return secret;
}

std::optional<Grant> Tickets::verify(const std::string& secret, Time now) const {
  return grant_in(path_of(secret), now);
}

bool Tickets::end(const std::string& secret) const {
  const bool was_there = fs::remove(path_of(secret));
  if (was_there) {
    File::open(folder_).sync();
  }
  return was_there;
}

}  // namespace pricefeed
