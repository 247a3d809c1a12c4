#pragma once

#include <optional>

#include "api/backend.hpp"
#include "api/http_server.hpp"
#include "api/rpc_socket.hpp"

namespace pricefeed::api {

/// All that the daemon listens on.
class Servers {
 public:
  explicit Servers(service::Board& board);

  /// Interrupts the requests under way.
  ~Servers();

 private:
  HttpReply route(const HttpRequest& request);

  Backend backend_;
  RpcSocket socket_;
  std::optional<HttpServer> http_;
};

}  // namespace pricefeed::api
