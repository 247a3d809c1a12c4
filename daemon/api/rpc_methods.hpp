#pragma once

#include <string>

#include "context/request_context.hpp"
#include "json/json.hpp"

namespace pricefeed::api {

/// Returns the result as JSON. `params` is an array, an object or null.
std::string call_method(RequestContext& call, const std::string& method, const Json* params);

}  // namespace pricefeed::api
