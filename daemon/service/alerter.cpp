#include "service/alerter.hpp"

#include <fmt/core.h>

#include "model/wording.hpp"
#include "os/worker.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;

Alerter::Alerter(Board& board, std::string program)
    : board_(board),
      program_(std::move(program)),
      store_(board.settings()->site.state_dir, Store::Access::write),
      mail_(store_.folder(), Channel::mail, [&board] { return board.settings()->site.alert; }),
      hook_(store_.folder(), Channel::hook, [&board] { return board.settings()->site.alert; }),
      watch_(store_,
             [this](Parcel parcel) {
               (parcel.channel == Channel::mail ? mail_ : hook_).post(std::move(parcel));
             }),
      thread_(repeat_in_background("keeping alerts", 200ms, [this](const std::stop_token&) { step(); })) {}

void Alerter::step() {
  const Notes notes = board_.with([&](Notes& shared) {
    shared.open_alerts = watch_.open_alerts();
    shared.unsent_alerts = mail_.waiting() + hook_.waiting();
    Notes copy = shared;
    shared.imported.clear();
    return copy;
  });
  const Settings& settings = *notes.settings;
  const Time now = system_now();
  std::vector<Case> cases{installation_case(notes)};

  // Offers expire, and commands change shops, without any import.
  const bool review_all =
      notes.settings != reviewed_settings_ || std::chrono::steady_clock::now() >= next_full_review_;
  try {
    std::set<std::string> shops = review_all ? known_shops(store_, settings) : notes.imported;
    shops.merge(watch_.shops_with_news(now));
    shops.erase("");
    if (auto trouble = sink_trouble(store_, settings.site, now)) {
      cases.front().troubles.push_back(std::move(*trouble));
    }
    for (const std::string& shop : shops) {
      cases.push_back(case_of(status_of(store_, settings, shop, now), settings.find(shop).get(), now));
    }
    if (review_all) {
      watch_.forget_all_but(cases);
      reviewed_settings_ = notes.settings;
      next_full_review_ = std::chrono::steady_clock::now() + 30s;
    }
  } catch (const DatabaseFault& fault) {
    cases.front().troubles = {fault.reason()};
  } catch (const std::runtime_error& error) {
    cases.front().troubles = {
        make_reason(Code::disk_failing, fmt::format("The database cannot be read: {}.", error.what()))};
  }
  for (const Case& file : cases) {
    watch_.review(file);
  }
  watch_.tell(settings.site.alert, Letters(program_, settings.site.zone()), settings.site.zone(), now,
              !notes.outlook.running.empty());
}

Case Alerter::installation_case(const Notes& notes) {
  const SiteSettings& site = notes.settings->site;
  Case file;
  for (const Reason& trouble : notes.database_troubles) {
    if (!file.has(trouble.code)) {
      file.troubles.push_back(trouble);
    }
  }
  if (notes.wal_held_back > site.alert.max_wal_size) {
    file.troubles.push_back(
        make_reason(Code::wal_growing,
                    fmt::format("A reader keeps a transaction open, and so keeps {} in {}-wal. {}",
                                byte_size(notes.wal_held_back), (site.state_dir / Store::file_name).string(),
                                info_of(Code::wal_growing).fix)));
  }
  std::error_code unknown;
  const auto room = static_cast<std::int64_t>(std::filesystem::space(site.state_dir, unknown).available);
  const std::string_view fix = info_of(Code::disk_failing).fix;
  if (!notes.write_failures.empty()) {
    file.troubles.push_back(make_reason(Code::disk_failing, notes.write_failures.begin()->second));
  } else if (!unknown && room < site.alert.min_free) {
    file.troubles.push_back(
        make_reason(Code::disk_failing,
                    fmt::format("Only {} is free in {}. {}", byte_size(room), site.state_dir.string(), fix)));
  }
  // Downloads come and go, so the alert closes only with room to spare.
  file.healthy = unknown || room / 2 >= site.alert.min_free;
  if (!notes.settings->site_error.empty()) {
    file.troubles.push_back(make_reason(Code::settings_invalid,
                                        notes.settings->site_error + " The earlier settings stay in force."));
  }
  return file;
}

}  // namespace pricefeed::service
