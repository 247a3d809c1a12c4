#include "service/database_watch.hpp"

#include <fmt/core.h>

#include "inspect/verify.hpp"
#include "os/worker.hpp"
#include "store/maintenance.hpp"
#include "store/stream.hpp"
#include "text/wording.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;

DatabaseWatch::DatabaseWatch(DaemonState& daemon)
    : daemon_(daemon),
      store_(daemon.settings()->site.state_dir, Store::Access::write),
      looking_thread_(repeat_in_background("watching the database", 250ms,
                                           [this](const std::stop_token&) {
                                             std::vector<Reason> troubles = look();
                                             daemon_.with([&](SharedState& shared) {
                                               shared.database_troubles = std::move(troubles);
                                             });
                                           })),
      verifying_thread_(repeat_in_background("verifying the database", 1s,
                                             [this](const std::stop_token& stop) { verify_if_due(stop); })) {}

std::vector<Reason> DatabaseWatch::look() {
  try {
    store_.check_is_in_place();
    // An older copy that is written over the file shows only in what it holds.
    store_.rest();
    const Position position = Stream(store_).last_position(std::nullopt);
    has_gone_back_ = has_gone_back_ || position < std::exchange(last_position_, position);
    return has_gone_back_ ? std::vector{DatabaseFault::replaced().reason()}
                          : read_findings(store_.folder().path());
  } catch (const DatabaseFault& fault) {
    return {fault.reason()};
  }
}

void DatabaseWatch::verify_if_due(const std::stop_token& stop) {
  const auto settings = daemon_.settings();
  const SiteSettings& site = settings->site;
  const Time now = system_now();
  const auto quiet_since = site.schedule.quiet_since(now, site.zone());
  // Findings from before this start may be of a file that has been restored since.
  const bool has_old_findings = !skimmed_at_ && !read_findings(site.state_dir).empty();
  if (has_old_findings || (quiet_since && (verified_at_ < quiet_since || verified_at_ > now))) {
    verified_at_ = now;
    skimmed_at_ = std::chrono::steady_clock::now();
    if (const Verification result = verify(*settings, stop); result.findings.empty()) {
      log::info("", fmt::format("verified {}: the database is sound", counted(result.records, "record")));
    }
  } else if (!skimmed_at_ || std::chrono::steady_clock::now() - *skimmed_at_ >= 20s) {
    skimmed_at_ = std::chrono::steady_clock::now();
    // A connection of its own has nothing cached, and one that may write keeps what it finds.
    Store store(site.state_dir, Store::Access::write);
    Maintenance(store).check_if_small();
  }
}

}  // namespace pricefeed::service
