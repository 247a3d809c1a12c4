#pragma once

#include <optional>

#include "context/request_context.hpp"
#include "http/http.hpp"

namespace pricefeed::api {

/// `/metrics`, for Prometheus.
HttpResponse serve_metrics(ServerContext& backend);

/// `/healthz`. It is about the daemon, not the shops: a restart mends no feed.
HttpResponse serve_health(ServerContext& backend);

/// `POST /submitter/data`. `grant` is nothing for a caller without a valid token.
HttpReply serve_submitter(ServerContext& backend, const HttpRequest& request,
                          const std::optional<Grant>& grant);

}  // namespace pricefeed::api
