#pragma once

#include <memory>

#include "api/http_server.hpp"
#include "service/board.hpp"

namespace pricefeed::api {

/// Serves `/metrics` for Prometheus, and `/healthz`.
std::unique_ptr<HttpServer> serve_monitoring(const std::string& listen, service::Board& board);

}  // namespace pricefeed::api
