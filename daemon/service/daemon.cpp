#include "service/daemon.hpp"

#include <fmt/core.h>

#include "api/servers.hpp"
#include "model/build_info.hpp"
#include "operate/onboarding.hpp"
#include "operate/request_error.hpp"
#include "os/log.hpp"
#include "service/alerter.hpp"
#include "service/scheduler.hpp"
#include "service/signals.hpp"
#include "service/streamer.hpp"
#include "service/systemd.hpp"
#include "service/upkeep.hpp"

namespace pricefeed::service {
namespace {

using namespace std::chrono_literals;

File lock_out_other_daemons(const std::filesystem::path& state_dir) {
  std::filesystem::create_directories(state_dir);
  File lock = File::open_or_create(state_dir / "daemon.lock");
  if (!lock.try_lock()) {
    throw RequestError(fmt::format("Another pricefeed daemon is already running on {}.", state_dir.string()));
  }
  return lock;
}

}  // namespace

void run_daemon(Settings settings, const std::string& program) {
  Signals signals;
  log::start(Systemd::logs_to_journal() ? log::Style::journal : log::Style::service);
  const File lock = lock_out_other_daemons(settings.site.state_dir);
  const auto reload_file = reload_request(settings.site.state_dir);

  if (settings.site.alert.to.empty() && settings.site.alert.hook.empty()) {
    log::warn("", "alerts go to this log only: set to or hook under [alert]");
  }

  Board board(std::make_shared<const Settings>(std::move(settings)));
  Scheduler scheduler(board);
  const Alerter alerter(board, program);
  const Upkeep upkeep(board);
  const Streamer streamer(board);
  const api::Servers servers(board);

  Systemd systemd;
  log::info("", fmt::format("pricefeed {} has started: {}", build_info::version(), scheduler.status()));
  Systemd::ready();
  for (auto request = Signals::Request::none; request != Signals::Request::stop;
       request = signals.wait(100ms)) {
    if (std::error_code absent;
        std::filesystem::remove(reload_file, absent) || request == Signals::Request::reload) {
      Systemd::reloading();
      scheduler.reload();
      Systemd::ready();
    }
    scheduler.step();
    systemd.alive(scheduler.status());
  }
  Signals::exit_within(4s);
  Systemd::stopping();
  log::info("", "stopping");
}

}  // namespace pricefeed::service
