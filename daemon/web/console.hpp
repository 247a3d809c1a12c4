#pragma once

#include <optional>

#include "api/backend.hpp"
#include "api/http.hpp"

namespace pricefeed::web {

/// The pages for people, behind signing in.
api::HttpReply serve_console(api::Backend& backend, const api::HttpRequest& request);

/// Of a browser that has signed in; empty when it has not.
std::string session_in_cookie(const api::HttpRequest& request);

}  // namespace pricefeed::web
