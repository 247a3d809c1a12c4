#include "sources/remote_server.hpp"

#include "sources/retries.hpp"

namespace pricefeed {

namespace {

Url redirected(const Url& from, const std::string& location) {
  const auto to = from.resolve(location);
  if (!to || (to->scheme != "https" && (to->scheme != "http" || from.scheme == "https"))) {
    throw Refusal::with_fix(Code::redirect_refused, "{} redirects from {} to {}, which is not followed.",
                            from.host, from.scheme, to ? to->scheme : "an invalid address");
  }
  return *to;
}

}  // namespace

RemoteServer::Answer RemoteServer::try_once(Url target, Ask ask, const Validators& validators) {
  constexpr int most_redirects = 10;
  for (int redirects = 0; redirects <= most_redirects;) {
    Response response;
    FeedFile file = spool(spooling_, [&](const ByteSink& sink) {
      response = Request(typed_, target, options_, validators, spooling_, session_).send(ask, sink);
    });
    if (response.asks_for_digest) {
      session_.uses_digest = true;
    } else if (response.redirect.empty()) {
      return {response.not_modified ? std::nullopt : std::optional(std::move(file)), response,
              std::move(target)};
    } else {
      target = redirected(target, response.redirect);
      ++redirects;
    }
  }
  throw Refusal::with_fix(Code::redirect_refused, "{} redirects more than {} times.", typed_.host,
                          most_redirects);
}

RemoteServer::Answer RemoteServer::get(const Url& target, Ask ask, const Validators& validators) {
  return with_retries(options_, spooling_.stop, [&] { return try_once(target, ask, validators); });
}

}  // namespace pricefeed
