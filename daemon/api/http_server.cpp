#include "api/http_server.hpp"

#include <microhttpd.h>
#include <netinet/in.h>

#include "fetch/address.hpp"
#include "os/file.hpp"
#include "os/log.hpp"

namespace pricefeed::api {
namespace {

MHD_Result answer(void* handler, MHD_Connection* connection, const char* path, const char* method,
                  const char* /*version*/, const char* /*body*/, std::size_t* /*body_size*/,
                  void** /*state*/) noexcept {
  HttpResponse response;
  try {
    response = (*static_cast<HttpServer::Handler*>(handler))({method, path});
  } catch (const std::exception& error) {
    log::error("", std::string("an HTTP request failed: ") + error.what());
    response = {500, "Internal error; see the log.\n"};
  }
  const Handle<MHD_Response, MHD_destroy_response> reply(
      MHD_create_response_from_buffer(response.body.size(), response.body.data(), MHD_RESPMEM_MUST_COPY));
  if (!reply) {
    return MHD_NO;
  }
  MHD_add_response_header(reply.get(), "Content-Type", response.content_type.c_str());
  return MHD_queue_response(connection, response.status, reply.get());
}

}  // namespace

HttpServer::HttpServer(const std::string& listen, Handler handler) : handler_(std::move(handler)) {
  constexpr unsigned idle_seconds = 30;
  constexpr unsigned most_connections = 256;
  sockaddr_storage address = Endpoint::parse(listen).value().socket_address();
  const unsigned flags =
      MHD_USE_AUTO_INTERNAL_THREAD | (address.ss_family == AF_INET6 ? MHD_USE_DUAL_STACK : MHD_NO_FLAG);
  daemon_.reset(MHD_start_daemon(flags, 0, nullptr, nullptr, answer, &handler_, MHD_OPTION_SOCK_ADDR,
                                 &address, MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
                                 MHD_OPTION_CONNECTION_LIMIT, most_connections, MHD_OPTION_END));
  if (!daemon_) {
    throw_errno("cannot listen on " + listen);
  }
}

}  // namespace pricefeed::api
