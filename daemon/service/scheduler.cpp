#include "service/scheduler.hpp"

#include <algorithm>

#include "base/os/log.hpp"
#include "base/text/wording.hpp"
#include "store/operator/shop_edits.hpp"

namespace pricefeed::service {
namespace {

Instant precisely_now() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

void log_invalid(const Settings& settings) {
  if (!settings.site_error.empty()) {
    log::error("", settings.site_error);
  }
  for (const auto& [shop, error] : settings.invalid) {
    log::error(shop, error);
  }
}

}  // namespace

Scheduler::Scheduler(DaemonState& daemon)
    : daemon_(daemon),
      store_(daemon.settings()->site.state_dir, Store::Access::write),
      planner_(*daemon.settings(), store_.feeds().all(), std::random_device()()),
      dispatcher_(daemon.settings()->site, Store::Access::write) {
  log_invalid(*daemon.settings());
}

void Scheduler::step() {
  const Instant now = precisely_now();
  if (!planner_.is_open(now)) {
    dispatcher_.drop_waiting();
  }
  collect_finished();

  std::optional<std::set<std::string>> paused;
  const auto is_stopped = [&](const ShopSettings& shop) {
    if (!paused) {
      paused = store_.feeds().paused();
    }
    return paused->contains(shop.id) || shop.is_deleted();
  };
  for (const auto& [shop, full] : planner_.take_due(now, is_stopped)) {
    dispatcher_.submit(shop, {.full = full, .scheduled = true},
                       [this, id = shop->id](const std::optional<Report>& report) {
                         const std::lock_guard lock(mutex_);
                         finished_.push_back({id, report, precisely_now()});
                       });
  }
  daemon_.with([&](SharedState& shared) {
    shared.heartbeat = std::chrono::steady_clock::now();
    shared.outlook = planner_.outlook(now);
    // No import of a paused shop will say that the disk works again.
    std::erase_if(shared.write_failures,
                  [&](const auto& failure) { return paused && paused->contains(failure.first); });
  });
}

void Scheduler::collect_finished() {
  std::unique_lock lock(mutex_);
  const std::vector<Finished> finished = std::exchange(finished_, {});
  lock.unlock();
  for (const auto& [shop, report, time] : finished) {
    planner_.finished(shop, report, time);
    if (report) {
      note(*report);
    }
  }
}

void Scheduler::note(const Report& report) {
  // A shop that stays as it is would fill the journal, round after round.
  const auto [last, is_first] = outcomes_.try_emplace(report.shop, report.outcome);
  const bool is_news = std::exchange(last->second, report.outcome) != report.outcome || is_first;
  if (report.outcome == Outcome::published || (report.outcome == Outcome::unchanged && is_first)) {
    log::info(report.shop, fmt::format("{}, {}", name_of(report.outcome), summary_of(report)));
  }
  if (is_accepted(report.outcome) && (!report.new_fields.empty() || !report.vanished_fields.empty())) {
    log::info(report.shop, fmt::format("new fields: [{}], vanished fields: [{}]", listed(report.new_fields),
                                       listed(report.vanished_fields)));
  }
  for (const Reason& reason : report.reasons) {
    if (is_news || report.outcome == Outcome::failed) {
      log::warn(report.shop,
                fmt::format("{}, {}: {}", name_of(report.outcome), name_of(reason.code), reason.message()));
    }
  }
  daemon_.with([&](SharedState& shared) {
    ++shared.imports[report.outcome];
    shared.imported.insert(report.shop);
    if (report.outcome != Outcome::failed) {
      shared.write_failures.erase(report.shop);
    } else if (report.reasons.front().code == Code::storage_failed) {
      shared.write_failures[report.shop] =
          fmt::format("{}: {}", report.shop, report.reasons.front().message());
    }
  });
}

void Scheduler::reload() {
  const auto settings = std::make_shared<const Settings>(reload_settings(
      *daemon_.settings(), [&](const std::filesystem::path&) { return ShopEdits(store_).all(); }));
  log_invalid(*settings);
  dispatcher_.drop_waiting();
  dispatcher_.set_limits(settings->site);
  planner_.reconfigure(*settings);
  const auto is_gone = [&](const auto& entry) {
    return !entry.first.empty() && !settings->find(entry.first);
  };
  std::erase_if(outcomes_, is_gone);
  daemon_.with([&](SharedState& shared) {
    shared.settings = settings;
    std::erase_if(shared.write_failures, is_gone);
  });
  log::info("", fmt::format("reloaded the settings of {}", counted(std::ssize(settings->shops), "shop")));
}

std::string Scheduler::status() const {
  const auto settings = daemon_.settings();
  std::vector<std::string> parts{counted(std::ssize(settings->shops), "shop")};
  const auto add = [&](auto count, std::string_view what) {
    if (count > 0) {
      parts.push_back(fmt::format("{} {}", count, what));
    }
  };
  for (const Outcome outcome : {Outcome::held, Outcome::rejected, Outcome::failed}) {
    add(std::ranges::count_if(outcomes_, [&](const auto& entry) { return entry.second == outcome; }),
        name_of(outcome));
  }
  add(settings->invalid.size() + (settings->site_error.empty() ? 0 : 1), "with invalid settings");
  add(planner_.under_way(), "importing");
  if (const Instant now = precisely_now(); !planner_.is_open(now)) {
    parts.push_back("resting until " + local_text(planner_.next_opening(now), settings->site.zone()));
  }
  return listed(parts);
}

}  // namespace pricefeed::service
