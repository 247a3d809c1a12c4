#pragma once

#include <optional>
#include <string>

namespace pricefeed {

/// Where a RabbitMQ broker is, and the login for it.
struct AmqpAddress {
  /// Reads `amqp://user:password@host:port/vhost`, or the same with `amqps://`.
  static std::optional<AmqpAddress> parse(std::string url);

  std::string host;
  int port = 0;
  std::string vhost;
  std::string user;
  std::string password;
  bool uses_tls = false;
};

}  // namespace pricefeed
