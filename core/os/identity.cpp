#include "os/identity.hpp"

#include <cstdlib>

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "os/file.hpp"

namespace pricefeed {

std::string user_name() {
  if (const char* caller = std::getenv("SUDO_USER"); caller != nullptr && *caller != 0) {
    return caller;
  }
  const passwd* user = ::getpwuid(::getuid());
  return user != nullptr ? user->pw_name : "uid " + std::to_string(::getuid());
}

void become_owner_of(const std::filesystem::path& folder) {
  struct stat owner {};
  if (::geteuid() != 0 || ::stat(folder.c_str(), &owner) != 0 || owner.st_uid == 0) {
    return;
  }
  const passwd* user = ::getpwuid(owner.st_uid);
  const int grouped = user != nullptr ? ::initgroups(user->pw_name, owner.st_gid) : ::setgroups(0, nullptr);
  if (grouped != 0 || ::setgid(owner.st_gid) != 0 || ::setuid(owner.st_uid) != 0) {
    throw_errno("cannot become the owner of " + folder.string());
  }
  // Who may read is decided by the folder's mode, not by the umask of root's shell.
  ::umask(022);
}

}  // namespace pricefeed
