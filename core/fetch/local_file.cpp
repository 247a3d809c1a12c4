#include <future>
#include <system_error>

#include <fmt/core.h>

#include "feed/unpack/unpack.hpp"
#include "fetch/folder.hpp"
#include "fetch/source_kinds.hpp"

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

static std::string etag_of(std::int64_t size, std::string_view checksum) {
  return fmt::format("{} {}", size, checksum);
}

/// No program can write to a file and keep the time of its last change of status.
static void refuse_if_changed(const std::string& path, const File& file, const struct stat& before) {
  const auto state_of = [](const struct stat& one) {
    return std::tuple(one.st_size, one.st_ctim.tv_sec, one.st_ctim.tv_nsec);
  };
  if (state_of(file.status()) != state_of(before)) {
    throw PassingFailure(Code::file_unreadable, fmt::format("{} changed while it was read. {}", path,
                                                            info_of(Code::feed_truncated).fix));
  }
}

FeedFile copy_local(const std::string& path, const SpoolOptions& spooling) {
  const File original = open_local(path);
  const struct stat before = original.status();
  check_size(before.st_size, spooling);
  FeedFile copy = spool(spooling, [&](const ByteSink& sink) { pour(original, sink); });
  refuse_if_changed(path, original, before);
  return copy;
}

/// Has a large file read where it lies, while the copy is made. That saves a re-import over a third of its
/// time.
static Download copy_in_background(const std::string& path, const File& file, const SpoolOptions& spooling) {
  const auto original = std::make_shared<File>(file.duplicate());
  const struct stat before = original->status();
  const auto copy =
      std::make_shared<std::future<FeedFile>>(std::async(std::launch::async, [original, spooling] {
        return spool(
            spooling, [&](const ByteSink& sink) { pour(*original, sink); }, Caching::none);
      }));
  return {.feed = FeedFile{file.duplicate(), before.st_size, ""}, .finish_copy = [=] {
            FeedFile feed = copy->get();
            refuse_if_changed(path, *original, before);
            Validators validators{etag_of(feed.size, feed.checksum)};
            return Download{std::move(feed), std::move(validators)};
          }};
}

// A file of the same size as last time is hashed first, so that an unchanged one is not copied.
Download fetch_local_file(const ShopSettings& shop, const Validators& validators,
                          const SpoolOptions& spooling) {
  constexpr std::int64_t large = std::int64_t{4} << 20;
  const File file = open_local(shop.fetch.url);
  const std::int64_t size = file.status().st_size;
  check_size(size, spooling);
  if (validators.etag.starts_with(etag_of(size, "")) &&
      validators.etag == etag_of(size, checksum_of(file, spooling.stop))) {
    return {std::nullopt, validators};
  }
  if (spooling.may_defer_copy && size >= large && !is_packed(file)) {
    return copy_in_background(shop.fetch.url, file, spooling);
  }
  FeedFile copy =
      with_retries(shop.fetch, spooling.stop, [&] { return copy_local(shop.fetch.url, spooling); });
  Validators present{etag_of(copy.size, copy.checksum)};
  return {unpack(std::move(copy), spooling, shop.read.member), std::move(present)};
}

}  // namespace pricefeed
