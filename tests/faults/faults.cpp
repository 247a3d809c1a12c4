// Preloaded into the real program, it makes one of its writes to a file the moment of a fault.
//
//   FAULT_AT    the number of that call, from 1
//   FAULT       "kill", "full" (from then on no file grows) or "error" (from then on nothing is written)
//   FAULT_LOG   a file that gets one byte per call, so that a test learns how many there are
//   FAULT_WATCH a state folder; the program aborts if it writes to that database without the writers' lock

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string>
#include <string_view>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

enum class Effect { grows, other };

const char* variable(const char* name, const char* otherwise) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : otherwise;
}

/// The error that this call meets, or 0.
int strike(Effect effect) {
  static const int log = open(variable("FAULT_LOG", "/dev/null"), O_WRONLY | O_APPEND | O_CLOEXEC);
  static const long first = std::strtol(variable("FAULT_AT", "0"), nullptr, 10);
  static const std::string_view fault = variable("FAULT", "");
  static std::atomic<long> calls;
  syscall(SYS_write, log, ".", 1);
  if (++calls < first || fault.empty()) {
    return 0;
  }
  if (fault == "kill") {
    kill(getpid(), SIGKILL);
  }
  return fault == "error" ? EIO : effect == Effect::grows ? ENOSPC : 0;
}

bool is_file(int descriptor) {
  struct stat status {};
  return descriptor > STDERR_FILENO && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

/// In WAL mode only a checkpoint writes to the database itself.
void abort_if_unlocked_checkpoint(int descriptor) {
  static const std::string folder = variable("FAULT_WATCH", "");
  struct stat written {};
  struct stat database {};
  if (folder.empty() || fstat(descriptor, &written) != 0 ||
      stat((folder + "/pricefeed.db").c_str(), &database) != 0 || written.st_ino != database.st_ino) {
    return;
  }
  const int lock = open((folder + "/writers.lock").c_str(), O_RDONLY | O_CLOEXEC);
  if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
    std::abort();
  }
  close(lock);
}

template <class Result, class... Arguments>
Result pass_on(const char* name, bool counts, Effect effect, Arguments... arguments) {
  if (const int error = counts ? strike(effect) : 0) {
    errno = error;
    return -1;
  }
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" {

ssize_t write(int file, const void* bytes, size_t size) {
  return pass_on<ssize_t>("write", is_file(file), Effect::grows, file, bytes, size);
}

ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t offset) {
  abort_if_unlocked_checkpoint(file);
  return pass_on<ssize_t>("pwrite64", is_file(file), Effect::grows, file, bytes, size, offset);
}

int ftruncate64(int file, off64_t size) noexcept {
  return pass_on<int>("ftruncate64", is_file(file), Effect::other, file, size);
}

int fsync(int file) {
  return pass_on<int>("fsync", true, Effect::other, file);
}

int fdatasync(int file) {
  return pass_on<int>("fdatasync", true, Effect::other, file);
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  return pass_on<int>("linkat", true, Effect::grows, from_folder, from, to_folder, to, flags);
}

int remove(const char* path) noexcept {
  return pass_on<int>("remove", true, Effect::other, path);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
