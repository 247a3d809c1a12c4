#include "publish/sinks/sink_runner.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/net/amqp_address.hpp"
#include "base/net/postgres_address.hpp"
#include "base/net/url.hpp"
#include "base/os/worker.hpp"
#include "store/records/stream.hpp"

namespace pricefeed {
namespace {

using namespace std::chrono_literals;

/// Changes when the sink is pointed at something that has not had its snapshot. It is stored, so it covers no
/// secret.
Hash destination_of(const SinkOptions& options) {
  std::string server;
  if (options.type == SinkType::postgresql) {
    server = postgres_destination(options.url).value() + options.schema;
  } else if (const auto broker = AmqpAddress::parse(options.url)) {
    server = fmt::format("{} {} {}", broker->host, broker->port, broker->vhost);
  } else if (const auto url = Url::parse(options.url)) {
    server = url->without_login.substr(0, url->without_login.find('?'));
  }
  return hash_of(fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}",
                             sink_type_names.at(static_cast<std::size_t>(options.type)), server,
                             options.exchange, options.queue, options.path.native(), options.format,
                             fmt::join(options.feeds, "\n")));
}

}  // namespace

SinkRunner::SinkRunner(const std::filesystem::path& state_dir, std::string name, const SinkOptions& options,
                       HasShop has_shop)
    : name_(std::move(name)),
      options_(options),
      store_(state_dir, Store::Access::write),
      sink_(make_sink(options, std::move(has_shop))),
      state_(Sinks(store_).find(name_)) {
  if (std::exchange(state_.destination, destination_of(options)) != destination_of(options)) {
    state_.cursor.clear();
  }
  thread_ = repeat_in_background("the sink " + name_, 100ms, [this](const std::stop_token& stop) {
    try {
      catch_up(stop);
    } catch (const std::runtime_error& error) {
      caught_up_to_ = -1;
      note_failure(error.what());
      sleep_for(std::clamp<Seconds>((system_now() - *state_.failing_since) / 2, 1s, 30s), stop);
    }
  });
}

void SinkRunner::catch_up(const std::stop_token& stop) {
  const Position last = Stream(store_).last_position(std::nullopt);
  if (last == caught_up_to_ && !sink_->is_due(store_)) {
    sink_->rest();
    return;
  }
  while (!stop.stop_requested()) {
    const auto cursor = advance(Cursor::parse(state_.cursor), stop);
    const std::string reached = cursor ? cursor->str() : "";
    const bool has_moved = std::exchange(state_.cursor, reached) != reached;
    const std::string complaint = sink_->complaint();
    if (!complaint.empty()) {
      note_failure(complaint);
    }
    const bool has_recovered = cursor && state_.failing_since && complaint.empty();
    if (has_recovered) {
      log::info("", fmt::format("the sink {} works again", name_));
      state_ = {state_.destination, reached};
    }
    if (has_moved || has_recovered) {
      save();
    }
    if (!has_moved) {
      caught_up_to_ = last;
      store_.rest();
      return;
    }
  }
}

std::optional<Cursor> SinkRunner::advance(const std::optional<Cursor>& cursor, const std::stop_token& stop) {
  try {
    return sink_->advance(store_, cursor, stop);
  } catch (const StaleCursor& stale) {
    log::warn("", fmt::format("the sink {} starts again with a snapshot. {}", name_, stale.what()));
    return std::nullopt;
  }
}

void SinkRunner::note_failure(const std::string& failure) {
  state_.failing_since = state_.failing_since.value_or(system_now());
  if (std::exchange(state_.failure, failure) != failure) {
    log::warn("", fmt::format("the sink {} fails, and is tried again: {}", name_, failure));
    save();
  }
}

void SinkRunner::save() {
  Transaction transaction = store_.write(Store::Durability::lazy);
  Sinks(store_).save(name_, state_);
  transaction.commit();
}

}  // namespace pricefeed
