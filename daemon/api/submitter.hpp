#pragma once

#include <optional>

#include "api/backend.hpp"
#include "api/http.hpp"

namespace pricefeed::api {

/// `POST /submitter/data`. `grant` is nothing for a caller without a valid token.
HttpReply serve_submitter(Backend& backend, const HttpRequest& request, const std::optional<Grant>& grant);

}  // namespace pricefeed::api
