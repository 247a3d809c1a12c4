
#include "os/worker.hpp"
#include "publish/sinks/sink_runner.hpp"
#include "service/daemon.hpp"
#include "store/store.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;

std::jthread run_sinks(DaemonState& daemon) {
  return repeat_in_background(
      "the change stream", 250ms,
      [&daemon, store = daemon.connect(),
       runners = std::map<std::string, SinkRunner>()](const std::stop_token&) mutable {
        stream_what_is_due(*store);
        const auto settings = daemon.settings();
        const auto& sinks = settings->site.sinks;
        std::erase_if(runners, [&](const auto& entry) {
          return !sinks.contains(entry.first) || sinks.at(entry.first) != entry.second.options();
        });
        for (const auto& [name, options] : sinks) {
          runners.try_emplace(
              name, store->folder().path(), name, options,
              [&daemon](const std::string& shop) { return daemon.settings()->has_settings(shop); });
        }
      });
}

}  // namespace pricefeed::service
