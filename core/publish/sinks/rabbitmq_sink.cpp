#include <set>
#include <stdexcept>

#include <amqp.h>
#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>

#include "base/json/json_writer.hpp"
#include "base/net/amqp_address.hpp"
#include "base/os/c_library.hpp"
#include "base/text/wording.hpp"
#include "publish/sinks/sink.hpp"

namespace pricefeed {
namespace {

constexpr amqp_channel_t only_channel = 1;

amqp_bytes_t bytes_of(std::string_view text) {
  return {text.size(), const_cast<char*>(text.data())};
}

/// The broker's words for why it has closed the channel or the connection.
std::string complaint_in(const amqp_method_t& method) {
  if (method.id != AMQP_CHANNEL_CLOSE_METHOD && method.id != AMQP_CONNECTION_CLOSE_METHOD) {
    return "an unexpected answer";
  }
  const amqp_bytes_t text = method.id == AMQP_CHANNEL_CLOSE_METHOD
                                ? static_cast<amqp_channel_close_t*>(method.decoded)->reply_text
                                : static_cast<amqp_connection_close_t*>(method.decoded)->reply_text;
  return printable({static_cast<const char*>(text.bytes), text.len}, 200);
}

std::string complaint_in(const amqp_rpc_reply_t& reply) {
  return reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION ? complaint_in(reply.reply)
                                                            : amqp_error_string2(reply.library_error);
}

/// One rabbitmq-c connection with a channel in confirm mode. After it has thrown it is of no more use.
class AmqpChannel {
 public:
  AmqpChannel(const AmqpAddress& address, const std::filesystem::path& ca_file, std::chrono::seconds timeout)
      : connection_(amqp_new_connection()), host_(address.host), timeout_(timeout) {
    amqp_socket_t* socket = !connection_       ? nullptr
                            : address.uses_tls ? amqp_ssl_socket_new(connection_.get())
                                               : amqp_tcp_socket_new(connection_.get());
    if (socket == nullptr) {
      throw std::bad_alloc();
    }
    if (address.uses_tls) {
      check(amqp_ssl_socket_set_cacert(
          socket, ca_file.empty() ? "/etc/ssl/certs/ca-certificates.crt" : ca_file.c_str()));
    }
    const timeval patience{timeout.count(), 0};
    check(amqp_set_rpc_timeout(connection_.get(), &patience));
    check(amqp_socket_open_noblock(socket, address.host.c_str(), address.port, &patience));
    // Heartbeats are what ends a write to a broker that has stopped reading.
    const amqp_rpc_reply_t login =
        amqp_login(connection_.get(), address.vhost.c_str(), 0, AMQP_DEFAULT_FRAME_SIZE,
                   static_cast<int>(timeout.count()), AMQP_SASL_METHOD_PLAIN, address.user.c_str(),
                   address.password.c_str());
    if (login.reply_type != AMQP_RESPONSE_NORMAL) {
      fail(complaint_in(login));
    }
    open_channel();
  }

  /// Declares a durable queue, unless the queue is there already.
  /// Declaring outright would fail for a queue that its owner has given arguments, such as a quorum queue.
  void need_queue(const std::string& name) {
    const auto declare = [&](bool only_look) {
      return amqp_queue_declare(connection_.get(), only_channel, bytes_of(name), only_look ? 1 : 0, 1, 0, 0,
                                amqp_empty_table) != nullptr;
    };
    if (!declare(true) && amqp_get_rpc_reply(connection_.get()).reply.id == AMQP_CHANNEL_CLOSE_METHOD) {
      amqp_channel_close_ok_t closed{};
      check(amqp_send_method(connection_.get(), only_channel, AMQP_CHANNEL_CLOSE_OK_METHOD, &closed));
      open_channel();
      declare(false);
    }
    check_reply();
  }

  /// Publishes a persistent message.
  void publish(const std::string& exchange, const std::string& routing_key, std::string_view type,
               std::string_view json) {
    amqp_basic_properties_t properties{};
    properties._flags = AMQP_BASIC_CONTENT_TYPE_FLAG | AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_TYPE_FLAG;
    properties.content_type = bytes_of("application/json");
    properties.delivery_mode = AMQP_DELIVERY_PERSISTENT;
    properties.type = bytes_of(type);
    constexpr amqp_boolean_t mandatory = 1;
    check(amqp_basic_publish(connection_.get(), only_channel, bytes_of(exchange), bytes_of(routing_key),
                             mandatory, 0, &properties, bytes_of(json)));
    ++published_;
  }

  /// Throws unless the broker has routed and taken all that was published.
  void await_confirms() {
    std::set<std::uint64_t> open;
    while (confirmed_ < published_) {
      open.insert(++confirmed_);
    }
    while (!open.empty()) {
      amqp_maybe_release_buffers(connection_.get());
      amqp_frame_t frame{};
      const timeval patience{timeout_.count(), 0};
      check(amqp_simple_wait_frame_noblock(connection_.get(), &frame, &patience));
      const amqp_method_t& method = frame.payload.method;
      if (frame.frame_type != AMQP_FRAME_METHOD || method.id != AMQP_BASIC_ACK_METHOD) {
        fail(method.id == AMQP_BASIC_RETURN_METHOD ? "no queue is bound for a message"
             : method.id == AMQP_BASIC_NACK_METHOD ? "the broker has refused a message"
                                                   : complaint_in(method));
      }
      const auto& ack = *static_cast<amqp_basic_ack_t*>(method.decoded);
      open.erase(ack.multiple != 0 ? open.begin() : open.lower_bound(ack.delivery_tag),
                 open.upper_bound(ack.delivery_tag));
    }
  }

  void close() { amqp_connection_close(connection_.get(), AMQP_REPLY_SUCCESS); }

 private:
  void open_channel() {
    amqp_channel_open(connection_.get(), only_channel);
    check_reply();
    amqp_confirm_select(connection_.get(), only_channel);
    check_reply();
  }

  void check(int status) const {
    if (status != AMQP_STATUS_OK) {
      fail(amqp_error_string2(status));
    }
  }

  void check_reply() const {
    if (const amqp_rpc_reply_t reply = amqp_get_rpc_reply(connection_.get());
        reply.reply_type != AMQP_RESPONSE_NORMAL) {
      fail(complaint_in(reply));
    }
  }

  [[noreturn]] void fail(std::string_view why) const { throw WordedError("{}: {}", host_, why); }

  Handle<amqp_connection_state_t_, amqp_destroy_connection> connection_;
  std::string host_;
  std::chrono::seconds timeout_;
  std::uint64_t published_ = 0;
  std::uint64_t confirmed_ = 0;  ///< All up to this one, between calls.
};

class RabbitMqSink final : public MessageSink {
 public:
  using MessageSink::MessageSink;

  /// An idle connection would need someone to answer its heartbeats.
  void rest() override {
    if (channel_) {
      std::exchange(channel_, nullptr)->close();
    }
  }

 private:
  void send(std::span<const RecordVersion> changes, const std::stop_token& /*stop*/) override {
    with_channel([&](AmqpChannel& channel) {
      for (const RecordVersion& change : changes) {
        channel.publish(options_.exchange, routing_key(change.feed), "change", to_json(change));
      }
    });
  }

  void announce(std::string_view event, const std::stop_token& /*stop*/) override {
    with_channel([&](AmqpChannel& channel) {
      channel.publish(options_.exchange, routing_key(std::string(event)), event,
                      JsonObject().text("event", event).str());
    });
  }

  std::string routing_key(const std::string& topic) const {
    return options_.exchange.empty() ? options_.queue : topic;
  }

  /// The channel is kept only if all goes well.
  template <class Publish>
  void with_channel(const Publish& publish) {
    auto channel = std::exchange(channel_, nullptr);
    if (!channel) {
      channel = std::make_unique<AmqpChannel>(AmqpAddress::parse(options_.url).value(), options_.ca_file,
                                              options_.timeout);
      if (options_.exchange.empty()) {
        channel->need_queue(options_.queue);
      }
    }
    publish(*channel);
    channel->await_confirms();
    channel_ = std::move(channel);
  }

  std::unique_ptr<AmqpChannel> channel_;
};

}  // namespace

std::unique_ptr<Sink> make_rabbitmq_sink(const SinkOptions& options) {
  return std::make_unique<RabbitMqSink>(options);
}

}  // namespace pricefeed
