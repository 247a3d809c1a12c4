#include "service/streamer.hpp"

#include "os/worker.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;

Streamer::Streamer(DaemonState& daemon)
    : daemon_(daemon),
      store_(daemon.settings()->site.state_dir, Store::Access::write),
      thread_(repeat_in_background("the change stream", 250ms, [this](const std::stop_token&) { step(); })) {}

void Streamer::step() {
  stream_what_is_due(store_, system_now);
  const auto settings = daemon_.settings();
  const auto& sinks = settings->site.sinks;
  std::erase_if(runners_, [&](const auto& entry) {
    return !sinks.contains(entry.first) || sinks.at(entry.first) != entry.second.options();
  });
  for (const auto& [name, options] : sinks) {
    runners_.try_emplace(name, store_.folder().path(), name, options);
  }
}

}  // namespace pricefeed::service
