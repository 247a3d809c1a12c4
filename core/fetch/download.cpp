#include "fetch/download.hpp"

#include <future>
#include <system_error>

#include <fmt/core.h>

#include "fetch/request.hpp"
#include "fetch/unpack.hpp"
#include "fetch/url.hpp"
#include "os/sleep.hpp"

namespace pricefeed {
namespace {

constexpr int most_redirects = 10;

/// A server that asks for more patience than this is left for a later round.
constexpr Seconds longest_wait{60};

File open_local(const std::string& path) {
  try {
    File file = File::open(path);
    if (!S_ISREG(file.status().st_mode)) {
      throw Refusal(Code::file_unreadable, fmt::format("{} is not a regular file. Check the path.", path));
    }
    return file;
  } catch (const std::system_error& error) {
    throw Refusal(Code::file_unreadable,
                  fmt::format("{} cannot be read: {}. {}", path, error.code().message(),
                              info_of(Code::file_unreadable).fix));
  }
}

/// A local file's size and checksum are its ETag, so that one which is unchanged is hashed and not copied.
Download copy_local(const std::string& path, const Validators& validators, const Landing& landing) {
  const File file = open_local(path);
  const struct stat before = file.status();
  check_size(before.st_size, landing);
  const std::string size_tag = fmt::format("{} ", before.st_size);
  const auto in_parallel = before.st_size > (1 << 20) ? std::launch::async : std::launch::deferred;
  const auto checksum = std::async(in_parallel, [&] { return checksum_of(file, landing.stop); }).share();
  if (validators.etag.starts_with(size_tag) && validators.etag == size_tag + checksum.get()) {
    return {std::nullopt, validators};
  }
  File copy = File::nameless(landing.folder);
  pour(file, [&](std::string_view bytes) {
    account_for(bytes, landing);
    copy.append(bytes);
  });
  FeedFile feed{std::move(copy), before.st_size, checksum.get()};
  const struct stat after = file.status();
  if (feed.file.status().st_size != before.st_size || after.st_mtim.tv_sec != before.st_mtim.tv_sec ||
      after.st_mtim.tv_nsec != before.st_mtim.tv_nsec) {
    throw PassingFailure(Code::file_unreadable, fmt::format("{} changed while it was read. {}", path,
                                                            info_of(Code::feed_truncated).fix));
  }
  return {std::move(feed), {size_tag + checksum.get(), ""}};
}

Url redirected(const Url& from, const std::string& location) {
  const auto to = from.resolve(location);
  if (!to || (to->scheme != "https" && (to->scheme != "http" || from.scheme == "https"))) {
    throw Refusal(Code::redirect_refused,
                  fmt::format("{} redirects from {} to {}, which is not followed. {}", from.host, from.scheme,
                              to ? to->scheme : "an invalid address", info_of(Code::redirect_refused).fix));
  }
  return *to;
}

Download follow(const FetchOptions& options, const Validators& validators, const Landing& landing) {
  const Url typed = Url::parse(options.url).value();
  Url target = typed;
  for (int redirects = 0; redirects <= most_redirects; ++redirects) {
    Response response;
    FeedFile feed = spool(landing, [&](const ByteSink& sink) {
      response = Request(typed, target, options, validators, landing).send(sink);
    });
    if (response.not_modified) {
      return {std::nullopt, validators};
    }
    if (response.redirect.empty()) {
      return {std::move(feed), response.validators, response.charset};
    }
    target = redirected(target, response.redirect);
  }
  throw Refusal(Code::redirect_refused, fmt::format("{} redirects more than {} times. {}", typed.host,
                                                    most_redirects, info_of(Code::redirect_refused).fix));
}

Download with_retries(const FetchOptions& options, const Validators& validators, const Landing& landing) {
  for (int attempt = 0;; ++attempt) {
    try {
      return is_url(options.url) ? follow(options, validators, landing)
                                 : copy_local(options.url, validators, landing);
    } catch (const PassingFailure& failure) {
      if (attempt >= options.retries || failure.retry_after > longest_wait) {
        throw;
      }
      sleep_for(std::max(failure.retry_after, std::min(options.retry_delay * (1 << attempt), longest_wait)),
                landing.stop);
    }
  }
}

}  // namespace

Download download(const FetchOptions& options, const Validators& validators, const Landing& landing) {
  Download result = with_retries(options, validators, landing);
  if (result.feed) {
    result.feed = unpack(std::move(*result.feed), landing);
  }
  return result;
}

Download look_at(const FetchOptions& options, const Landing& landing) {
  if (is_url(options.url)) {
    return download(options, {}, landing);
  }
  File file = open_local(options.url);
  const std::int64_t size = file.status().st_size;
  check_size(size, landing);
  return {unpack({std::move(file), size, ""}, landing)};
}

}  // namespace pricefeed
