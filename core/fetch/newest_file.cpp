#include <algorithm>
#include <array>
#include <cstring>

#include <re2/re2.h>

#include "base/os/interrupted.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/unpack/bundle.hpp"
#include "feed/unpack/unpack.hpp"
#include "fetch/file_date.hpp"
#include "fetch/folder.hpp"
#include "fetch/source_kinds.hpp"

namespace pricefeed {

namespace {

struct DatedFile {
  std::string name;
  Folder::FileStatus status;

  /// The date in its name counts before the time of its upload, since an old file may be uploaded again.
  Time date;

  Time modified() const { return std::chrono::floor<Seconds>(status.modified); }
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

using DateReading = std::optional<Time> NameDate::*;

/// Decides for all the names whether the day or the month stands first. A name such as 28-02-2027 shows it.
/// If none does, the order is taken that has fewer dates in the future, and then the one nearer to the
/// uploads.
DateReading order_of(const std::vector<std::string>& names, Folder& folder, Time now) {
  struct Misfit {
    std::int64_t impossible = 0;
    std::int64_t future = 0;
    Seconds distance{0};
    auto operator<=>(const Misfit&) const = default;
  };
  std::array<std::pair<Misfit, DateReading>, 2> orders{
      {{{}, &NameDate::day_first}, {{}, &NameDate::month_first}}};
  std::vector<std::string> ambiguous;
  for (const std::string& name : names) {
    const NameDate date = date_in_name(name);
    for (auto& [misfit, reading] : orders) {
      misfit.impossible += date.*reading ? 0 : 1;
      misfit.future += date.*reading && is_in_the_future(*(date.*reading), now) ? 1 : 0;
    }
    if (date.day_first && date.month_first && date.day_first != date.month_first) {
      ambiguous.push_back(name);
    }
  }
  constexpr std::size_t most_asked = 20;
  std::ranges::sort(ambiguous);
  ambiguous.resize(orders[0].first == orders[1].first ? std::min(ambiguous.size(), most_asked) : 0);
  for (const std::string& name : ambiguous) {
    const auto status = folder.status_of(name);
    const Time uploaded = status ? std::chrono::floor<Seconds>(status->modified) : Time{};
    for (auto& [misfit, reading] : orders) {
      misfit.distance +=
          std::chrono::abs((date_in_name(name).*reading).value() - (uploaded == Time{} ? now : uploaded));
    }
  }
  return orders[orders[1].first < orders[0].first ? 1 : 0].second;
}

/// The files that fit the pattern, the newest first.
std::vector<DatedFile> files_fitting(Folder& folder, const std::string& pattern) {
  constexpr std::size_t most_looked_at = 2000;
  const bool wants_such_names = is_no_feed_name(pattern);
  std::vector<std::string> names = folder.names();
  std::erase_if(names, [&](const std::string& name) {
    return !fits_pattern(name, pattern) || (is_no_feed_name(name) && !wants_such_names);
  });
  const Time now = system_now();
  const DateReading reading = order_of(names, folder, now);
  std::vector<std::pair<std::optional<Time>, std::string>> by_date;
  for (const std::string& name : names) {
    const auto date = date_in_name(name).*reading;
    by_date.emplace_back(date && !is_in_the_future(*date, now) ? date : std::nullopt, name);
  }
  // Each file's status is a request, so of the dated files only the last few are looked at.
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
      files.push_back({name, *status, date.value_or(std::chrono::floor<Seconds>(status->modified))});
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
    // Without the time of its upload, the same name and size do not prove the same file.
    if (file.modified() != Time{} && present.last_modified == validators.last_modified) {
      return {std::nullopt, validators};
    }
    if (auto fetched = fetch_if_complete(folder, file, shop.fetch, spooling.stop)) {
      const auto write = [&](BundleWriter& writer) {
        writer.bundle.date = to_iso(file.date) + " " + to_iso(file.modified());
        within_part(name, [&] {
          writer.add(name, unpack(std::move(*fetched), spooling.unpacking_all(), shop.read.member).file, "");
        });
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
