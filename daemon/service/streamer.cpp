#include "service/streamer.hpp"

#include "os/worker.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;

Streamer::Streamer(Board& board)
    : board_(board),
      store_(board.settings()->site.state_dir, Store::Access::write),
      thread_(repeat_in_background("the change stream", 250ms, [this](const std::stop_token&) { step(); })) {}

void Streamer::step() {
  stream_what_is_due(store_, system_now);
  const auto settings = board_.settings();
  const auto& sinks = settings->site.sinks;
  std::erase_if(followers_, [&](const auto& entry) {
    return !sinks.contains(entry.first) || sinks.at(entry.first) != entry.second.options();
  });
  for (const auto& [name, options] : sinks) {
    followers_.try_emplace(name, store_.folder(), name, options);
  }
}

}  // namespace pricefeed::service
