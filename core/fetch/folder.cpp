#include "fetch/folder.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <map>

#include <fcntl.h>
#include <linux/magic.h>
#include <re2/re2.h>
#include <sys/vfs.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "fetch/source_kinds.hpp"

namespace pricefeed {

namespace {

constexpr std::size_t most_names = 100'000;

void check_count(std::size_t names) {
  if (names > most_names) {
    throw Refusal(Code::download_failed, "The feed's folder has over 100,000 files. Delete the old ones.");
  }
}

class LocalFolder final : public Folder {
 public:
  LocalFolder(std::filesystem::path path, SpoolOptions spooling)
      : path_(std::move(path)), spooling_(std::move(spooling)) {}

  std::vector<std::string> names() override {
    std::vector<std::string> names;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(path_, error)) {
      names.push_back(entry.path().filename());
      check_count(names.size());
    }
    return error ? throw Refusal::with_fix(Code::file_unreadable, "{} cannot be read: {}.", path_.string(),
                                           error.message())
                 : names;
  }

  std::optional<FileStatus> status_of(const std::string& name) override {
    struct stat status {};
    if (::stat((path_ / name).c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
      return std::nullopt;
    }
    return FileStatus{status.st_size,
                      Time(Seconds(status.st_mtim.tv_sec)) + std::chrono::nanoseconds(status.st_mtim.tv_nsec),
                      has_writer(path_ / name)};
  }

  FeedFile fetch(const std::string& name) override { return copy_local(path_ / name, spooling_); }

 private:
  /// Linux refuses a read lease on a file that is open for writing. It grants one only to the file's owner.
  static bool has_writer(const std::filesystem::path& path) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
      return false;
    }
    const File closes_it(descriptor, path);
    struct statfs system {};
    // NFS refuses nearly every lease.
    constexpr std::array<std::int64_t, 5> local_systems{EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                                        TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC};
    if (::fstatfs(descriptor, &system) != 0 || std::ranges::count(local_systems, system.f_type) == 0) {
      return false;
    }
    // A writer that comes meanwhile would otherwise end this process with SIGIO.
    ::fcntl(descriptor, F_SETSIG, SIGURG);
    return ::fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
  }

  std::filesystem::path path_;
  SpoolOptions spooling_;
};

class RemoteFolder final : public Folder {
 public:
  RemoteFolder(RemoteServer& server, std::string url) : server_(server), url_(std::move(url)) {}

  std::vector<std::string> names() override {
    const FeedFile listing = server_.get(url_of(""), RequestKind::listing).file.value();
    const std::string lines =
        listing.file.head(std::min(static_cast<std::size_t>(listing.size), 256 * most_names));
    std::vector<std::string> names;
    for (const std::string_view line : split(lines, "\r\n")) {
      names.emplace_back(line.substr(line.rfind('/') + 1));  // Some servers list whole paths.
    }
    check_count(names.size());
    return names;
  }

  std::optional<FileStatus> status_of(const std::string& name) override {
    const Response response = server_.get(url_of(name), RequestKind::status).response;
    return response.is_no_file ? std::nullopt : std::optional(FileStatus{response.size, response.modified});
  }

  FeedFile fetch(const std::string& name) override {
    return server_.get(url_of(name), RequestKind::file).file.value();
  }

 private:
  Url url_of(const std::string& name) const { return Url::parse(url_ + percent_encoded(name)).value(); }

  RemoteServer& server_;
  std::string url_;
};

}  // namespace

std::unique_ptr<Folder> local_folder(std::filesystem::path path, SpoolOptions spooling) {
  return std::make_unique<LocalFolder>(std::move(path), std::move(spooling));
}

std::unique_ptr<Folder> remote_folder(RemoteServer& server, std::string url) {
  return std::make_unique<RemoteFolder>(server, std::move(url));
}

void refuse_folder(std::vector<std::string> names) {
  static const RE2 date(R"(\d[-\d_.T: ]{2,}\d)");
  std::erase_if(names, [](const std::string& name) { return name.starts_with('.'); });
  std::ranges::sort(names);
  std::map<std::string, std::size_t> patterns;
  for (std::string name : names) {
    patterns[RE2::Replace(&name, date, "*") ? name
                                            : "*" + std::filesystem::path(name).extension().native()] += 1;
  }
  const auto commonest =
      std::ranges::max_element(patterns, {}, [](const auto& pattern) { return pattern.second; });
  std::ranges::transform(names, names.begin(), [](const std::string& name) { return printable(name); });
  throw Refusal(
      Code::folder_given,
      fmt::format(
          "The url names a folder, not a file. It holds {}. To take its newest file, end the url in /{}.",
          names.empty() ? "nothing" : listed(names, 5),
          commonest == patterns.end() ? "*.csv" : printable(commonest->first)));
}

}  // namespace pricefeed
