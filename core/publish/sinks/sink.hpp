#pragma once

#include <memory>
#include <span>
#include <stop_token>

#include "publish/change_stream.hpp"
#include "settings/sink_settings.hpp"

namespace pricefeed {

/// Somewhere that follows the change stream. Whatever it throws is tried again from the same cursor.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Delivers some of what comes after `cursor`, or starts afresh without one. Returns how far it got.
  virtual Cursor advance(Store& store, const std::optional<Cursor>& cursor, const std::stop_token& stop) = 0;

  /// Is called when the sink has caught up.
  virtual void rest() {}

  /// Whether `advance` has work even though the stream has not moved.
  virtual bool is_due(Store& /*store*/) { return false; }

  /// What it has had to leave out, while it goes on with the rest. That is a failure too.
  virtual std::string complaint() const { return ""; }
};

/// A sink that is sent the changes themselves.
class MessageSink : public Sink {
 public:
  explicit MessageSink(const SinkOptions& options);

  Cursor advance(Store& store, const std::optional<Cursor>& cursor, const std::stop_token& stop) final;

 protected:
  /// Each returns once the other side has taken it all. `event` is "snapshot_start" or "snapshot_end".
  virtual void send(std::span<const RecordVersion> changes, const std::stop_token& stop) = 0;
  virtual void announce(std::string_view event, const std::stop_token& stop) = 0;

  SinkOptions options_;

 private:
  StreamFilter filter_;
};

/// Whether this installation has a settings file for the shop. Any thread may call it.
using HasShop = std::function<bool(const std::string&)>;

std::unique_ptr<Sink> make_sink(const SinkOptions& options, HasShop has_shop);

// Each type has a file of its own.
std::unique_ptr<Sink> make_rabbitmq_sink(const SinkOptions& options);
std::unique_ptr<Sink> make_webhook_sink(const SinkOptions& options);
std::unique_ptr<Sink> make_folder_sink(const SinkOptions& options);
std::unique_ptr<Sink> make_database_sink(const SinkOptions& options, HasShop has_shop);

}  // namespace pricefeed
