#include "json/json_writer.hpp"
#include "publish/sinks/amqp.hpp"
#include "publish/sinks/sink.hpp"

namespace pricefeed {
namespace {

class RabbitMqSink final : public MessageSink {
 public:
  explicit RabbitMqSink(const SinkOptions& options) : MessageSink(options), options_(options) {}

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

  SinkOptions options_;
  std::unique_ptr<AmqpChannel> channel_;
};

}  // namespace

std::unique_ptr<Sink> make_rabbitmq_sink(const SinkOptions& options) {
  return std::make_unique<RabbitMqSink>(options);
}

}  // namespace pricefeed
