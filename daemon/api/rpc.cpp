#include "api/rpc.hpp"

#include <algorithm>

#include "base/json/json_writer.hpp"
#include "base/os/log.hpp"
#include "model/request_error.hpp"
#include "publish/change_stream.hpp"

namespace pricefeed::api {
namespace {

using Kind = Json::Kind;

constexpr std::size_t most_in_a_batch = 10'000;
constexpr std::size_t longest_response = std::size_t{64} << 20;

std::string response(std::string_view id, std::string_view member, std::string_view json) {
  return JsonObject().text("jsonrpc", "2.0").raw("id", id).raw(member, json).str();
}

std::string failure(std::string_view id, RpcCode code, std::string_view why, std::string_view reason = "") {
  JsonObject error;
  error.number("code", static_cast<int>(code)).text("message", why);
  if (!reason.empty()) {
    error.raw("data", JsonObject().text("code", reason).str());
  }
  return response(id, "error", error.str());
}

std::string attempt(RequestContext& call, const std::string& id, const std::string& method,
                    const Json* params) {
  try {
    return response(id, "result", call_method(call, method, params));
  } catch (const RpcError& error) {
    return failure(id, error.code, error.what());
  } catch (const Refusal& refusal) {
    const bool is_ours = info_of(refusal.reason.code).outcome == Outcome::failed;
    return failure(id, is_ours ? RpcCode::refused : RpcCode::invalid_params,
                   told_to(call.grant, refusal.reason), name_of(refusal.reason.code));
  } catch (const RequestError& error) {
    return failure(id, RpcCode::refused, error.what());
  } catch (const StaleCursor& stale) {
    return failure(id, RpcCode::start_again, fmt::format("{} Start again without it.", stale.what()));
  } catch (const Interrupted&) {
    return failure(id, RpcCode::refused, "The daemon is stopping, or the shop has just been paused.");
  } catch (const std::exception& error) {
    log::error("", fmt::format("the call of {} failed: {}", method, error.what()));
    return failure(id, RpcCode::internal_error, "The call could not be completed; see the daemon's log.");
  }
}

/// A request of a message, taken apart.
struct RpcRequest {
  explicit RpcRequest(const Json& request) : params(request.find("params")) {
    const auto given = std::ranges::find(request.items, "id", &Json::key);
    is_notification = given == request.items.end();
    const bool has_fit_id = is_notification || given->is_text_or_number() || given->is(Kind::null);
    id = is_notification || !has_fit_id ? "null" : given->str();
    const Json* version = request.find("jsonrpc");
    const Json* name = request.find("method");
    is_valid = has_fit_id && version != nullptr && version->str() == "\"2.0\"" && name != nullptr &&
               name->is(Kind::string) &&
               (params == nullptr || params->is(Kind::array) || params->is(Kind::object));
    method = is_valid ? name->text : "";
  }

  const Json* params;
  std::string id;
  std::string method;
  bool is_notification = false;
  bool is_valid = false;
};

/// `result` is not empty when the call has been made already.
std::string answer_one(RequestContext& call, const RpcRequest& request, bool has_room,
                       const std::string& result = "") {
  if (!request.is_valid) {
    return failure(request.id, RpcCode::invalid_request,
                   R"(A request is like {"jsonrpc": "2.0", "id": 1, "method": "echo", "params": []}.)");
  }
  if (!has_room && !request.is_notification && result.empty()) {
    return failure(request.id, RpcCode::refused, "Not called, because the batch's response is over 64 MiB.");
  }
  const std::string answer = result.empty() ? attempt(call, request.id, request.method, request.params)
                                            : response(request.id, "result", result);
  return request.is_notification ? "" : answer;
}

}  // namespace

std::string rpc_failure(RpcCode code, std::string_view why) {
  return failure("null", code, why);
}

std::string answer_rpc(RequestContext& call, std::string_view message) {
  Json json;
  try {
    json = Json::parse(message);
  } catch (const std::invalid_argument& error) {
    return rpc_failure(RpcCode::parse_error,
                       fmt::format("The message cannot be read as JSON: {}.", error.what()));
  }
  if (!json.is(Kind::array)) {
    return answer_one(call, RpcRequest(json), true);
  }
  if (json.items.empty() || json.items.size() > most_in_a_batch) {
    return rpc_failure(RpcCode::invalid_request, "A batch has from 1 to 10,000 requests.");
  }
  const std::vector<RpcRequest> requests(json.items.begin(), json.items.end());
  std::vector<const Json*> upserts;  // The parameters of each request that is one.
  std::ranges::transform(requests, std::back_inserter(upserts), [](const RpcRequest& request) {
    return request.method == "upsert" ? request.params : nullptr;
  });
  std::string answers;
  for (std::size_t at = 0; at < requests.size();) {
    const bool has_room = answers.size() < longest_response;
    const auto results = has_room && upserts[at] != nullptr
                             ? call_upserts(call, std::span(upserts).subspan(at))
                             : std::vector<std::string>(1);
    for (const std::string& result : results) {
      if (const std::string answer = answer_one(call, requests[at++], has_room, result); !answer.empty()) {
        answers.append(answers.empty() ? "[" : ",").append(answer);
      }
    }
  }
  return answers.empty() ? "" : answers + "]";
}

}  // namespace pricefeed::api
