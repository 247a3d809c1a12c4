#pragma once

#include <optional>

#include "context/request_context.hpp"
#include "http/http.hpp"

namespace pricefeed::api {

/// `POST /submitter/data`. `grant` is nothing for a caller without a valid token.
HttpReply serve_submitter(ServerContext& backend, const HttpRequest& request,
                          const std::optional<Grant>& grant);

}  // namespace pricefeed::api
