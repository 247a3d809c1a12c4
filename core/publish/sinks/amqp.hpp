#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

#include "fetch/amqp_address.hpp"
#include "os/handle.hpp"

struct amqp_connection_state_t_;
extern "C" int amqp_destroy_connection(amqp_connection_state_t_*);

namespace pricefeed {

/// One rabbitmq-c connection with a channel in confirm mode. After it has thrown it is of no more use.
class AmqpChannel {
 public:
  AmqpChannel(const AmqpAddress& address, const std::filesystem::path& ca_file, std::chrono::seconds timeout);

  /// Declares a durable queue, unless the queue is there already.
  void need_queue(const std::string& name);

  /// Publishes a persistent message.
  void publish(const std::string& exchange, const std::string& routing_key, std::string_view type,
               std::string_view json);

  /// Throws unless the broker has routed and taken all that was published.
  void await_confirms();

  void close();

 private:
  void open_channel();
  void check(int status) const;
  void check_reply() const;
  [[noreturn]] void fail(std::string_view why) const;

  Handle<amqp_connection_state_t_, amqp_destroy_connection> connection_;
  std::string host_;
  std::chrono::seconds timeout_;
  std::uint64_t published_ = 0;
  std::uint64_t confirmed_ = 0;  ///< All up to this one, between calls.
};

}  // namespace pricefeed
