#include "service/servers.hpp"

#include <cstdlib>

#include "api/routes.hpp"
#include "api/rpc.hpp"
#include "base/text/text.hpp"
#include "web/pages.hpp"

namespace pricefeed::service {
namespace {

std::filesystem::path socket_path(const SiteSettings& site) {
  const char* runtime_folder = std::getenv("RUNTIME_DIRECTORY");
  return !site.socket.empty() ? site.socket
                              : (runtime_folder != nullptr ? runtime_folder : site.state_dir) / "rpc.sock";
}

std::optional<Grant> bearer_of(const HttpRequest& request, const Tokens& tokens) {
  const std::string header = value_in(request.headers, "authorization");
  const std::vector<std::string_view> words = split(header, " ");
  const auto grant = words.size() == 2 && ascii_lower(words[0]) == "bearer"
                         ? tokens.verify(std::string(words[1]), system_now())
                         : std::nullopt;
  // The tokens of viewers and editors are for the console alone.
  return grant && (grant->is_admin() || !grant->is_staff()) ? grant : std::nullopt;
}

/// The metrics name every shop. They are for an admin, or for a program on this machine that is no proxy.
bool may_see_metrics(const HttpRequest& request, const ServerContext& backend) {
  const std::string cookie = web::session_in_cookie(request);
  const bool has_token = !value_in(request.headers, "authorization").empty();
  if (has_token || !cookie.empty()) {
    const auto grant =
        has_token ? bearer_of(request, backend.tokens) : backend.sessions.verify(cookie, system_now());
    return grant && grant->is_admin();
  }
  return request.is_from_loopback && std::ranges::none_of(request.headers, [](const auto& header) {
           return header.first.starts_with("x-forwarded-") || header.first == "forwarded" ||
                  header.first == "x-real-ip" || header.first == "via";
         });
}

HttpReply serve_rpc(ServerContext& backend, const HttpRequest& request, const std::optional<Grant>& grant) {
  const auto refuse = [](unsigned status, const std::string& why) {
    return HttpResponse{
        status,
        api::rpc_failure(status == 401 ? api::RpcCode::forbidden : api::RpcCode::invalid_request, why) + "\n",
        "application/json"};
  };
  if (!grant || request.method != "POST") {
    return grant ? refuse(405, "Use POST.") : refuse(401, std::string(no_valid_token));
  }
  const auto respond = [&backend, caller = *grant](HttpBody& body) {
    RequestContext call(backend, caller);
    const std::string answer = api::answer_rpc(call, body.file.head(static_cast<std::size_t>(body.size)));
    return answer.empty() ? HttpResponse{204} : HttpResponse{200, answer + "\n", "application/json"};
  };
  return HttpUpload{api::longest_rpc_message, false, respond, refuse};
}

}  // namespace

Servers::Servers(DaemonState& daemon)
    : backend_(daemon), socket_(socket_path(daemon.settings()->site), backend_) {
  if (const auto settings = daemon.settings(); !settings->site.listen.empty()) {
    http_.emplace(settings->site.listen,
                  HttpServer::Site{[this](const HttpRequest& request) { return route(request); },
                                   settings->site.state_dir});
  }
}

Servers::~Servers() {
  backend_.stopping.request_stop();
}

HttpReply Servers::route(const HttpRequest& request) {
  if (request.path == "/rpc" || request.path == "/submitter/data") {
    const auto grant = bearer_of(request, backend_.tokens);
    HttpReply reply = (request.path == "/rpc" ? serve_rpc : api::serve_submitter)(backend_, request, grant);
    if (auto* response = std::get_if<HttpResponse>(&reply);
        response != nullptr && (!grant || request.method != "POST")) {
      response->headers = {{"WWW-Authenticate", "Bearer"}, {"Allow", "POST"}};
    }
    return reply;
  }
  if (request.path != "/metrics" && request.path != "/healthz") {
    return web::serve_console(backend_, request);
  }
  if (!request.only_reads()) {
    return HttpResponse{405, "Use GET.\n"};
  }
  return request.path == "/healthz" ? api::serve_health(backend_)
         : may_see_metrics(request, backend_)
             ? api::serve_metrics(backend_)
             : HttpResponse{403, "From elsewhere than this machine, the metrics take an admin's token.\n"};
}

}  // namespace pricefeed::service
