#include "base/net/amqp_address.hpp"

#include <amqp.h>

namespace pricefeed {

std::optional<AmqpAddress> AmqpAddress::parse(std::string url) {
  amqp_connection_info info{};
  if (amqp_parse_url(url.data(), &info) != AMQP_STATUS_OK) {
    return std::nullopt;
  }
  return AmqpAddress{info.host, info.port,     *info.vhost == '\0' ? "/" : info.vhost,
                     info.user, info.password, info.ssl != 0};
}

}  // namespace pricefeed
