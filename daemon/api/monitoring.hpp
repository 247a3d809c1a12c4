#pragma once

#include "context/request_context.hpp"
#include "http/http.hpp"

namespace pricefeed::api {

/// `/metrics`, for Prometheus.
HttpResponse serve_metrics(ServerContext& backend);

/// `/healthz`. It is about the daemon, not the shops: a restart mends no feed.
HttpResponse serve_health(ServerContext& backend);

}  // namespace pricefeed::api
