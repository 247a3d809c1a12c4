#pragma once

#include <optional>

#include "context/request_context.hpp"
#include "http/http.hpp"

namespace pricefeed::web {

/// The pages for people, behind signing in.
HttpReply serve_console(ServerContext& backend, const HttpRequest& request);

/// The session of a browser that has signed in; empty when it has not.
std::string session_in_cookie(const HttpRequest& request);

}  // namespace pricefeed::web
