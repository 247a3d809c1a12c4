#pragma once

#include <atomic>
#include <filesystem>
#include <list>
#include <thread>

#include "context/request_context.hpp"

namespace pricefeed::api {

/// Serves JSON-RPC on a Unix socket, a line per message and a thread per connection. Whoever can open the
/// socket, its owner and group, is an admin.
class RpcSocket {
 public:
  /// Throws when it cannot be listened on.
  RpcSocket(std::filesystem::path path, ServerContext& backend);
  ~RpcSocket();

 private:
  struct Client {
    std::atomic<bool> has_left = false;
    std::jthread thread{};
  };

  void accept_next();
  void converse(File& connection, const std::stop_token& stop);

  std::filesystem::path path_;
  ServerContext& backend_;
  File listener_;
  std::list<Client> clients_;
  std::jthread acceptor_;
};

}  // namespace pricefeed::api
