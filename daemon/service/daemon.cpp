#include "service/daemon.hpp"

#include <csignal>
#include <cstdlib>

#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/os/build_info.hpp"
#include "base/os/log.hpp"
#include "model/request_error.hpp"
#include "operate/alert/alert_wording.hpp"
#include "operate/alert/outbox_sender.hpp"
#include "service/scheduler.hpp"
#include "service/servers.hpp"

namespace pricefeed::service {
namespace {

using namespace std::chrono_literals;

/// Takes signals in turn instead of in a handler. Made before any thread, since threads inherit the mask.
class Signals {
 public:
  enum class Request { none, reload, stop };

  Signals() {
    sigemptyset(&handled_);
    for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
      sigaddset(&handled_, number);
    }
    pthread_sigmask(SIG_BLOCK, &handled_, nullptr);
  }

  Request wait(std::chrono::milliseconds patience) {
    const timespec span{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
    const int number = sigtimedwait(&handled_, nullptr, &span);
    return number < 0 ? Request::none : number == SIGHUP ? Request::reload : Request::stop;
  }

  /// Ends the process after that long, wherever it is. No commit is ever half done.
  static void exit_within(std::chrono::seconds patience) {
    std::signal(SIGALRM, [](int) { ::_exit(0); });
    ::alarm(static_cast<unsigned>(patience.count()));
  }

 private:
  sigset_t handled_{};
};

/// Talks to the service manager. Without one, it does nothing.
class Systemd {
 public:
  Systemd() {
    if (std::uint64_t microseconds = 0; sd_watchdog_enabled(0, &microseconds) > 0) {
      watchdog_ = std::chrono::microseconds(microseconds);
    }
  }

  static void ready() { sd_notify(0, "READY=1"); }
  static void reloading() { sd_notify(0, "RELOADING=1"); }
  static void stopping() { sd_notify(0, "STOPPING=1"); }
  static bool logs_to_journal() {
    return std::getenv("JOURNAL_STREAM") != nullptr && ::isatty(STDERR_FILENO) == 0;
  }

  /// Called at each turn of the scheduler, so that the watchdog notices when the scheduler is stuck.
  void alive(const std::string& status) {
    if (status != status_) {
      status_ = status;
      sd_notify(0, ("STATUS=" + status).c_str());
    }
    if (const auto now = std::chrono::steady_clock::now();
        watchdog_.count() > 0 && now - last_ping_ >= watchdog_ / 4) {
      last_ping_ = now;
      sd_notify(0, "WATCHDOG=1");
    }
  }

 private:
  std::chrono::microseconds watchdog_{0};
  std::chrono::steady_clock::time_point last_ping_;
  std::string status_;
};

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
void alert_of_fault(const Reason& trouble, const SiteSettings& site, const std::string& program) {
  const std::array cases{ShopHealth{.shop = "", .troubles = {trouble}}};
  const auto log_failure = [](const std::string& /*what*/, std::string_view error) {
    if (!error.empty()) {
      log::error("", fmt::format("an alert cannot be sent: {}", error));
    }
  };
  alert_directly(AlertWording(program, site).opened(cases),
                 hook_json("opened", cases[0], &trouble, system_now()), site.alert, log_failure);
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
    alert_of_fault(fault.reason(), settings.site, program);
    throw RequestError(fault.what());  // No restart mends it.
  }
}

}  // namespace pricefeed::service
