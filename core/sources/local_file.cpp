#include <system_error>

#include <fmt/core.h>

#include "sources/folder.hpp"
#include "sources/retries.hpp"
#include "sources/source_kinds.hpp"
#include "unpack/unpack.hpp"

namespace pricefeed {
File open_local(const std::string& path) {
  try {
    File file = File::open(path);
    if (S_ISDIR(file.status().st_mode)) {
      refuse_folder(local_folder(path, {})->names());
    }
    if (!S_ISREG(file.status().st_mode)) {
      throw Refusal(Code::file_unreadable, fmt::format("{} is not a regular file. Check the path.", path));
    }
    return file;
  } catch (const std::system_error& error) {
    throw Refusal::with_fix(Code::file_unreadable, "{} cannot be read: {}.", path, error.code().message());
  }
}

FeedFile copy_local(const std::string& path, const SpoolOptions& spooling) {
  const File original = open_local(path);
  const struct stat before = original.status();
  check_size(before.st_size, spooling);
  FeedFile copy = spool(spooling, [&](const ByteSink& sink) { pour(original, sink); });
  const struct stat after = original.status();
  if (copy.size != before.st_size || after.st_size != before.st_size ||
      after.st_mtim.tv_sec != before.st_mtim.tv_sec || after.st_mtim.tv_nsec != before.st_mtim.tv_nsec) {
    throw PassingFailure(Code::file_unreadable, fmt::format("{} changed while it was read. {}", path,
                                                            info_of(Code::feed_truncated).fix));
  }
  return copy;
}

// A file of the same size as last time is hashed first, so that an unchanged one is not copied.
Download fetch_local_file(const ShopSettings& shop, const Validators& validators,
                          const SpoolOptions& spooling) {
  const auto etag_of = [](std::int64_t size, std::string_view checksum) {
    return fmt::format("{} {}", size, checksum);
  };
  const File file = open_local(shop.fetch.url);
  if (const std::int64_t size = file.status().st_size;
      validators.etag.starts_with(etag_of(size, "")) &&
      validators.etag == etag_of(size, checksum_of(file, spooling.stop))) {
    return {std::nullopt, validators};
  }
  FeedFile copy =
      with_retries(shop.fetch, spooling.stop, [&] { return copy_local(shop.fetch.url, spooling); });
  Validators present{etag_of(copy.size, copy.checksum)};
  return {unpack(std::move(copy), spooling, shop.read.member), std::move(present)};
}

}  // namespace pricefeed
