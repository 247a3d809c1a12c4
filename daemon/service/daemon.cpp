#include "service/daemon.hpp"

#include <fmt/core.h>

#include "alert/alert_wording.hpp"
#include "model/request_error.hpp"
#include "onboard/new_shop.hpp"
#include "os/build_info.hpp"
#include "os/log.hpp"
#include "os/process.hpp"
#include "service/scheduler.hpp"
#include "service/servers.hpp"
#include "service/signals.hpp"
#include "service/systemd.hpp"

namespace pricefeed::service {
namespace {

using namespace std::chrono_literals;

File lock_out_other_daemons(const std::filesystem::path& state_dir) {
  // This comes first, because an upgrade takes the lock to make sure that no older daemon runs.
  if (const auto from = Store(state_dir, Store::Access::write).upgraded_from()) {
    log::info("", fmt::format("upgraded the database from format version {}", *from));
  }
  File lock = File::open_or_create(StateFolder(state_dir).daemon_lock());
  if (!lock.try_lock()) {
    throw RequestError("Another pricefeed daemon is already running on {}.", state_dir.string());
  }
  return lock;
}

/// Mails at once, for a daemon that cannot run and so has no outbox.
void alert_directly(const Reason& trouble, const SiteSettings& site, const std::string& program) {
  const std::array cases{ShopHealth{.shop = "", .troubles = {trouble}}};
  const AlertOptions& options = site.alert;
  const auto attempt = [](const auto& deliver) {
    try {
      deliver();
    } catch (const std::runtime_error& error) {
      log::error("", fmt::format("an alert cannot be sent: {}", error.what()));
    }
  };
  for (const std::string& address : options.to) {
    const Mail mail =
        compose_mail(AlertWording(program, site).opened(cases), {address}, {}, options, system_now());
    attempt([&] { send_mail(mail.text, {address}, options, {}); });
  }
  if (!options.hook.empty()) {
    attempt([&] {
      run_program(options.hook, hook_json("opened", cases[0], &trouble, system_now()), options.hook_timeout,
                  {});
    });
  }
}

void serve(Settings settings, const std::string& program, Signals& signals) {
  const File lock = lock_out_other_daemons(settings.site.state_dir);
  const auto reload_file = StateFolder(settings.site.state_dir).reload_request();

  if (settings.site.alert.to.empty() && settings.site.alert.hook.empty()) {
    log::warn("", "alerts go to this log only: set to or hook under [alert]");
  }

  DaemonState daemon(std::make_shared<const Settings>(std::move(settings)));
  Scheduler scheduler(daemon);
  const std::array jobs{
      keep_alerts(daemon, program), keep_house(daemon),    follow_commits(daemon), watch_database(daemon),
      verify_daily(daemon),         count_silence(daemon), run_sinks(daemon)};
  const Servers servers(daemon);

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

}  // namespace

void run_daemon(const Settings& settings, const std::string& program) {
  Signals signals;
  log::start(Systemd::logs_to_journal() ? log::Style::journal : log::Style::service);
  try {
    serve(settings, program, signals);
  } catch (const DatabaseFault& fault) {
    alert_directly(fault.reason(), settings.site, program);
    throw RequestError(fault.what());  // No restart mends it.
  }
}

}  // namespace pricefeed::service
