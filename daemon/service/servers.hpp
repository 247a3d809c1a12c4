#pragma once

#include <optional>

#include "api/rpc_socket.hpp"
#include "context/request_context.hpp"
#include "http/http_server.hpp"

namespace pricefeed::service {

/// All that the daemon listens on.
class Servers {
 public:
  explicit Servers(DaemonState& daemon);

  /// Interrupts the requests under way.
  ~Servers();

 private:
  HttpReply route(const HttpRequest& request);

  ServerContext backend_;
  api::RpcSocket socket_;
  std::optional<HttpServer> http_;
};

}  // namespace pricefeed::service
