#include "base/os/process.hpp"

#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os/c_library.hpp"
#include "base/os/file.hpp"
#include "base/os/interrupted.hpp"

namespace pricefeed {

namespace {

pid_t spawn(std::vector<std::string> command, const File& input) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  const Handle<posix_spawn_file_actions_t, posix_spawn_file_actions_destroy> files_owner(&files);
  posix_spawn_file_actions_adddup2(&files, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  // The daemon blocks and ignores signals that the program must not find blocked or ignored.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const Handle<posix_spawnattr_t, posix_spawnattr_destroy> attributes_owner(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) {
    arguments[i] = command[i].data();
  }
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), environ);
      error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  }
  return child;
}

}  // namespace

void run_program(const std::vector<std::string>& command, std::string_view input, Seconds timeout,
                 const std::stop_token& stop) {
  // From a file in memory: a pipe would block us on a program that does not read, and the disk may be full.
  const pid_t child = spawn(command, File::in_memory(input));
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  int status = 0;
  try {
    while (::waitpid(child, &status, WNOHANG) == 0) {
      if (std::chrono::steady_clock::now() > deadline) {
        throw std::runtime_error(fmt::format("{} took over {}", command[0], roughly(timeout)));
      }
      sleep_for(std::chrono::milliseconds(10), stop);
    }
  } catch (...) {
    ::kill(-child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    throw;
  }
  if (status != 0) {
    throw std::runtime_error(WIFEXITED(status)
                                 ? fmt::format("{} exited with {}", command[0], WEXITSTATUS(status))
                                 : fmt::format("{} died of signal {}", command[0], WTERMSIG(status)));
  }
}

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
