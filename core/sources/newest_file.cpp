#include <algorithm>
#include <cstring>

#include <re2/re2.h>

#include "os/interrupted.hpp"
#include "sources/file_date.hpp"
#include "sources/folder.hpp"
#include "sources/source_kinds.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"
#include "unpack/bundle.hpp"
#include "unpack/unpack.hpp"

namespace pricefeed {

namespace {

struct DatedFile {
  std::string name;
  Folder::FileStatus status;

  Time modified() const { return std::chrono::floor<Seconds>(status.modified); }

  /// The date in its name counts before the time of its upload, since an old file may be uploaded again.
  Time date = date_in_name(name, modified()).value_or(modified());
};

bool is_newer(const DatedFile& one, const DatedFile& other) {
  const auto times = [](const DatedFile& file) { return std::pair(file.date, file.status.modified); };
  return times(one) != times(other) ? times(one) > times(other)
                                    : ::strverscmp(one.name.c_str(), other.name.c_str()) > 0;
}

/// The names that upload programs and editors give a file until it is complete, and those of checksums.
bool is_no_feed_name(const std::string& name) {
  static const RE2 temporary(
      R"((?i)^[.~]|~$|[._](part|partial|filepart|tmp|temp|crdownload|uploading|incomplete)(\.|$)|\.(lock|done|md5|sha1|sha256)$)");
  return RE2::PartialMatch(name, temporary);
}

/// The files that fit the pattern, the newest first.
std::vector<DatedFile> files_fitting(Folder& folder, const std::string& pattern) {
  constexpr std::size_t most_looked_at = 2000;
  const bool wants_such_names = is_no_feed_name(pattern);
  std::vector<std::string> names = folder.names();
  std::erase_if(names, [&](const std::string& name) {
    return !fits_pattern(name, pattern) || (is_no_feed_name(name) && !wants_such_names);
  });
  // Each file's status is a request. Of names that start with the year, the last few are enough.
  const auto plain_date = [](const std::string& name) {
    const auto date = date_in_name(name, Time{});
    return date == date_in_name(name, never) ? date : std::nullopt;
  };
  std::vector<std::pair<std::optional<Time>, std::string>> by_date;
  by_date.reserve(names.size());
  for (const std::string& name : names) {
    by_date.emplace_back(plain_date(name), name);
  }
  std::ranges::sort(by_date, std::greater());
  std::vector<DatedFile> files;
  for (std::size_t looked_at = 0; const auto& [date, name] : by_date) {
    if (date && files.size() >= 5 && date < files[4].date) {
      continue;
    }
    if (++looked_at > most_looked_at) {
      throw Refusal(Code::download_failed,
                    fmt::format("Over 2,000 files without a date in their names fit {}. Delete the old ones.",
                                printable(pattern)));
    }
    if (const auto status = folder.status_of(name)) {
      files.push_back({name, *status});
    }
  }
  std::ranges::sort(files, is_newer);
  return files;
}

/// Nothing when the file is still being written.
std::optional<FeedFile> fetch_if_complete(Folder& folder, const DatedFile& file, const FetchOptions& options,
                                          const std::stop_token& stop) {
  if (file.status.size == 0 || file.status.is_open_for_writing) {
    return std::nullopt;
  }
  // The server's clock may differ from ours.
  if (file.modified() == Time{} ||
      system_now() - file.modified() < options.settle_time + std::chrono::minutes(10)) {
    sleep_for(options.settle_time, stop);
    if (folder.status_of(file.name) != file.status) {
      return std::nullopt;
    }
  }
  FeedFile fetched = folder.fetch(file.name);
  return fetched.size > 0 && folder.status_of(file.name) == file.status ? std::optional(std::move(fetched))
                                                                        : std::nullopt;
}

Download fetch_newest_in(Folder& folder, const std::string& pattern, const ShopSettings& shop,
                         const Validators& validators, const SpoolOptions& spooling) {
  const std::vector<DatedFile> files = files_fitting(folder, pattern);
  for (const DatedFile& file : files) {
    const std::string name = printable(file.name, 200);
    const Validators present{
        "", fmt::format("{} {} {}", name, file.status.size, file.status.modified.time_since_epoch().count())};
    if (present.last_modified == validators.last_modified) {
      return {std::nullopt, validators};
    }
    if (auto fetched = fetch_if_complete(folder, file, shop.fetch, spooling.stop)) {
      const auto write = [&](BundleWriter& writer) {
        writer.bundle.date = to_iso(file.date) + " " + to_iso(file.modified());
        try {
          writer.add(name, unpack(std::move(*fetched), spooling, shop.read.member).file, "");
        } catch (const Refusal& refusal) {
          throw refusal.in_part(name);
        }
      };
      return {BundleWriter::write(spooling, write), present};
    }
  }
  throw Refusal(is_url(shop.fetch.url) ? Code::download_failed : Code::file_unreadable,
                files.empty()
                    ? fmt::format("No file in the folder fits {}. Check that it is uploaded under that name.",
                                  printable(pattern))
                    : fmt::format("{} is empty or still being uploaded, and no complete file fits {}.",
                                  printable(files.front().name), printable(pattern)));
}

}  // namespace

Download fetch_newest_file(const ShopSettings& shop, const Validators& validators,
                           const SpoolOptions& spooling) {
  if (!is_url(shop.fetch.url)) {
    const std::filesystem::path path = shop.fetch.url;
    return fetch_newest_in(*local_folder(path.parent_path(), spooling), path.filename(), shop, validators,
                           spooling);
  }
  RemoteServer server(shop.fetch, spooling);
  const std::string& url = server.url().without_login;
  const std::size_t name = url.rfind('/') + 1;
  return fetch_newest_in(*remote_folder(server, url.substr(0, name)), percent_decoded(url.substr(name)), shop,
                         validators, spooling);
}

}  // namespace pricefeed
