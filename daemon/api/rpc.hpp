#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/json.hpp"
#include "context/request_context.hpp"

// JSON-RPC 2.0, whatever carries it.
namespace pricefeed::api {

inline constexpr std::int64_t longest_rpc_message = std::int64_t{16} << 20;

enum class RpcCode : std::int16_t {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  internal_error = -32603,
  not_found = -32001,
  start_again = -32002,
  forbidden = -32003,
  refused = -32004,
};

class RpcError : public std::runtime_error {
 public:
  RpcError(RpcCode rpc_code, const std::string& message) : std::runtime_error(message), code(rpc_code) {}

  RpcCode code;
};

/// The response to a request or a batch, on one line; empty when it has only notifications.
std::string answer_rpc(RequestContext& call, std::string_view message);

/// The response to a message that is not even read.
std::string rpc_failure(RpcCode code, std::string_view why);

/// Returns the result as JSON. `params` is an array, an object or null.
std::string call_method(RequestContext& call, const std::string& method, const Json* params);

/// Does the upserts that `params` start with, as far as they can share commits. A null stands for another
/// call. It returns a result for each that it has looked at: as JSON, or empty for one that is left to
/// `call_method`.
std::vector<std::string> call_upserts(RequestContext& call, std::span<const Json* const> params);

}  // namespace pricefeed::api
