#include "base/os/worker.hpp"
#include "base/text/wording.hpp"
#include "operate/alert/alert_tracker.hpp"
#include "operate/alert/outbox_sender.hpp"
#include "service/daemon.hpp"
#include "store/store.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;

namespace {

ShopHealth installation_health(const SharedState& shared) {
  const SiteSettings& site = shared.settings->site;
  ShopHealth health;
  for (const Reason& trouble : shared.database_troubles) {
    if (!health.has(trouble.code)) {
      health.troubles.push_back(trouble);
    }
  }
  if (shared.wal_held_back > site.alert.max_wal_size) {
    health.troubles.push_back(make_reason(
        Code::wal_growing,
        fmt::format("A reader keeps a transaction open, and so keeps {} in {}-wal. {}",
                    byte_size(shared.wal_held_back), (StateFolder(site.state_dir).database()).string(),
                    info_of(Code::wal_growing).fix)));
  }
  std::error_code unknown;
  const auto room = static_cast<std::int64_t>(std::filesystem::space(site.state_dir, unknown).available);
  const std::string_view fix = info_of(Code::disk_failing).fix;
  if (!shared.write_failures.empty()) {
    health.troubles.push_back(make_reason(Code::disk_failing, shared.write_failures.begin()->second));
  } else if (!unknown && room < site.alert.min_free) {
    health.troubles.push_back(
        make_reason(Code::disk_failing,
                    fmt::format("Only {} is free in {}. {}", byte_size(room), site.state_dir.string(), fix)));
  }
  // Downloads come and go, so the alert closes only with room to spare.
  health.healthy = unknown || room / 2 >= site.alert.min_free;
  if (!shared.settings->site_error.empty()) {
    health.troubles.push_back(make_reason(
        Code::settings_invalid, shared.settings->site_error + " The earlier settings stay in force."));
  }
  return health;
}

class Alerter {
 public:
  Alerter(DaemonState& daemon, std::string program)
      : daemon_(daemon),
        program_(std::move(program)),
        store_(daemon.settings()->site.state_dir, Store::Access::write),
        mail_(store_.folder().path(), Channel::mail, [&daemon] { return daemon.settings()->site.alert; }),
        hook_(store_.folder().path(), Channel::hook, [&daemon] { return daemon.settings()->site.alert; }),
        tracker_(store_, [this](OutboxEntry entry) {
          (entry.channel == Channel::mail ? mail_ : hook_).post(std::move(entry));
        }) {}

  void step() {
    const SharedState shared = daemon_.with([&](SharedState& live) {
      live.open_alerts = tracker_.open_alerts();
      live.unsent_alerts = mail_.waiting() + hook_.waiting();
      SharedState copy = live;
      live.imported.clear();
      return copy;
    });
    const Settings& settings = *shared.settings;
    const Time now = system_now();
    std::vector<ShopHealth> shops{installation_health(shared)};

    // Offers expire, and commands change shops, without any import.
    const bool review_all =
        shared.settings != reviewed_settings_ || std::chrono::steady_clock::now() >= next_full_review_;
    try {
      std::set<std::string> ids = review_all ? known_shops(store_, settings) : shared.imported;
      ids.merge(tracker_.shops_with_news(now));
      ids.erase("");
      if (auto trouble = sink_trouble(store_, settings.site, now)) {
        shops.front().troubles.push_back(std::move(*trouble));
      }
      for (const std::string& shop : ids) {
        shops.push_back(health_of(status_of(store_, settings, shop, now), settings.find(shop).get(), now));
      }
      if (review_all) {
        tracker_.forget_all_but(shops);
        reviewed_settings_ = shared.settings;
        next_full_review_ = std::chrono::steady_clock::now() + 30s;
      }
    } catch (const DatabaseFault& fault) {
      shops.front().troubles = {fault.reason()};
    } catch (const std::runtime_error& error) {
      shops.front().troubles = {
          make_reason(Code::disk_failing, fmt::format("The database cannot be read: {}.", error.what()))};
    }
    for (const ShopHealth& health : shops) {
      tracker_.review(health);
    }
    tracker_.tell(settings.site.alert, AlertWording(program_, settings.site), settings.site.zone(), now,
                  !shared.outlook.running.empty());
  }

 private:
  DaemonState& daemon_;
  std::string program_;
  Store store_;
  OutboxSender mail_;
  OutboxSender hook_;
  AlertTracker tracker_;
  std::shared_ptr<const Settings> reviewed_settings_;
  std::chrono::steady_clock::time_point next_full_review_;
};

}  // namespace

std::jthread keep_alerts(DaemonState& daemon, std::string program) {
  return repeat_in_background("keeping alerts", 200ms,
                              [alerter = std::make_unique<Alerter>(daemon, std::move(program))](
                                  const std::stop_token&) { alerter->step(); });
}

}  // namespace pricefeed::service
