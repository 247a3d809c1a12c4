#include <future>
#include <system_error>

#include <fmt/core.h>

#include "os/read_verifier.hpp"
#include "sources/folder.hpp"
#include "sources/retries.hpp"
#include "sources/source_kinds.hpp"
#include "unpack/unpack.hpp"

namespace pricefeed {
namespace {

/// From this size on, a file is read where it lies while the copy is made.
constexpr std::int64_t large = std::int64_t{4} << 20;

std::string etag_of(std::int64_t size, std::string_view checksum) {
  return fmt::format("{} {}", size, checksum);
}

/// A file that is being hashed and copied.
class Copying {
 public:
  Copying(std::string path, File original, SpoolOptions spooling)
      : path_(std::move(path)),
        original_(std::move(original)),
        before_(original_.status()),
        spooling_(std::move(spooling)),
        verifier_(std::make_shared<ReadVerifier>(before_.st_size)) {
    check_size(before_.st_size, spooling_);
    original_.report_reads_to(verifier_);
    in_background_ = spooling_.may_defer_copy && before_.st_size >= large && !is_packed(original_);
    copy_ = std::async(in_background_ ? std::launch::async : std::launch::deferred, &Copying::copy, this);
  }

  bool is_in_background() const { return in_background_; }
  FeedFile original() const { return {original_.duplicate(), before_.st_size, ""}; }

  Download finish() {
    FeedFile feed = copy_.get();
    const struct stat after = original_.status();
    if (verifier_->saw_change() || feed.size != before_.st_size || after.st_size != before_.st_size ||
        after.st_mtim.tv_sec != before_.st_mtim.tv_sec || after.st_mtim.tv_nsec != before_.st_mtim.tv_nsec) {
      refuse();
    }
    Validators validators{etag_of(feed.size, feed.checksum), ""};
    return {std::move(feed), std::move(validators)};
  }

 private:
  FeedFile copy() const {
    std::int64_t size = 0;
    const auto produce = [&](const ByteSink& sink) {
      pour(original_, [&](std::string_view bytes) {
        (size += std::ssize(bytes)) > before_.st_size ? refuse() : sink(bytes);
      });
    };
    // Whoever reads the original has no use for the copy's pages.
    return spool(spooling_, produce, in_background_ ? Caching::none : Caching::usual);
  }

  [[noreturn]] void refuse() const {
    throw PassingFailure(Code::file_unreadable, fmt::format("{} changed while it was read. {}", path_,
                                                            info_of(Code::feed_truncated).fix));
  }

  std::string path_;
  File original_;
  struct stat before_;
  SpoolOptions spooling_;
  std::shared_ptr<ReadVerifier> verifier_;
  bool in_background_ = false;
  std::future<FeedFile> copy_;  ///< Last, so that it is waited for before the rest is destroyed.
};

}  // namespace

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
  SpoolOptions at_once = spooling;
  at_once.may_defer_copy = false;
  return Copying(path, open_local(path), at_once).finish().feed.value();
}

static Download fetch_local_once(const std::string& path, const Validators& validators,
                                 const SpoolOptions& spooling) {
  File file = open_local(path);
  const std::int64_t size = file.status().st_size;
  check_size(size, spooling);
  if (validators.etag.starts_with(etag_of(size, "")) &&
      validators.etag == etag_of(size, checksum_of(file, spooling.stop))) {
    return {std::nullopt, validators};
  }
  const auto copying = std::make_shared<Copying>(path, std::move(file), spooling);
  if (!copying->is_in_background()) {
    return copying->finish();
  }
  return {.feed = copying->original(), .finish_copy = [copying] { return copying->finish(); }};
}

Download fetch_local_file(const ShopSettings& shop, const Validators& validators,
                          const SpoolOptions& spooling) {
  Download result = with_retries(shop.fetch, spooling.stop,
                                 [&] { return fetch_local_once(shop.fetch.url, validators, spooling); });
  if (result.feed && !result.finish_copy) {
    result.feed = unpack(std::move(*result.feed), spooling, shop.read.member);
  }
  return result;
}

}  // namespace pricefeed
