#pragma once

#include "api/backend.hpp"
#include "api/http.hpp"

namespace pricefeed::api {

/// `/metrics`, for Prometheus.
HttpResponse serve_metrics(Backend& backend);

/// `/healthz`. It is about the daemon, not the shops: a restart mends no feed.
HttpResponse serve_health(Backend& backend);

}  // namespace pricefeed::api
