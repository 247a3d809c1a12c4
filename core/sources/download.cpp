#include "sources/download.hpp"

#include "net/url.hpp"
#include "os/interrupted.hpp"
#include "sources/request.hpp"
#include "unpack/unpack.hpp"

namespace pricefeed {
namespace {

constexpr int most_redirects = 10;

/// A server that asks for more patience than this is left for a later round.
constexpr Seconds longest_wait{60};

Url redirected(const Url& from, const std::string& location) {
  const auto to = from.resolve(location);
  if (!to || (to->scheme != "https" && (to->scheme != "http" || from.scheme == "https"))) {
    throw Refusal::with_fix(Code::redirect_refused, "{} redirects from {} to {}, which is not followed.",
                            from.host, from.scheme, to ? to->scheme : "an invalid address");
  }
  return *to;
}

Download follow(const FetchOptions& options, const Validators& validators, const SpoolOptions& spooling) {
  const Url typed = Url::parse(options.url).value();
  Url target = typed;
  DownloadSession session;
  for (int redirects = 0; redirects <= most_redirects;) {
    Response response;
    FeedFile feed = spool(spooling, [&](const ByteSink& sink) {
      response = Request(typed, target, options, validators, spooling, session).send(sink);
    });
    if (response.asks_for_digest) {
      session.uses_digest = true;
      continue;
    }
    if (response.not_modified) {
      return {std::nullopt, validators};
    }
    if (response.redirect.empty()) {
      return {std::move(feed), response.validators, response.charset};
    }
    target = redirected(target, response.redirect);
    ++redirects;
  }
  throw Refusal::with_fix(Code::redirect_refused, "{} redirects more than {} times.", typed.host,
                          most_redirects);
}

Download with_retries(const FetchOptions& options, const Validators& validators,
                      const SpoolOptions& spooling) {
  for (int attempt = 0;; ++attempt) {
    try {
      return is_url(options.url) ? follow(options, validators, spooling)
                                 : fetch_local(options.url, validators, spooling);
    } catch (const PassingFailure& failure) {
      if (attempt >= options.retries || failure.retry_after > longest_wait) {
        throw;
      }
      sleep_for(std::max(failure.retry_after, std::min(options.retry_delay * (1 << attempt), longest_wait)),
                spooling.stop);
    }
  }
}

}  // namespace

void Download::settle() {
  if (finish_copy) {
    *this = std::exchange(finish_copy, nullptr)();
  }
}

Download download(const FetchOptions& options, const Validators& validators, const SpoolOptions& spooling) {
  Download result = with_retries(options, validators, spooling);
  if (result.feed && !result.finish_copy) {
    result.feed = unpack(std::move(*result.feed), spooling);
  }
  return result;
}

Download look_at(const FetchOptions& options, const SpoolOptions& spooling) {
  if (is_url(options.url)) {
    return download(options, {}, spooling);
  }
  File file = open_local(options.url);
  const std::int64_t size = file.status().st_size;
  check_size(size, spooling);
  return {unpack({std::move(file), size, ""}, spooling)};
}

}  // namespace pricefeed
