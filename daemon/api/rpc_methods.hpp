#pragma once

#include <string>

#include "api/backend.hpp"
#include "model/json.hpp"

namespace pricefeed::api {

/// Returns the result as JSON. `params` is an array, an object or null.
std::string call_method(Call& call, const std::string& method, const Json* params);

}  // namespace pricefeed::api
