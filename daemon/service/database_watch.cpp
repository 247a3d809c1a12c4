
#include <fmt/core.h>

#include "inspect/verify.hpp"
#include "os/worker.hpp"
#include "service/daemon.hpp"
#include "store/maintenance.hpp"
#include "store/records/stream.hpp"
#include "store/store.hpp"
#include "text/wording.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;

std::jthread watch_database(DaemonState& daemon) {
  return repeat_in_background(
      "watching the database", 250ms,
      [&daemon, store = daemon.connect(), last_position = Position{0},
       has_gone_back = false](const std::stop_token&) mutable {
        std::vector<Reason> troubles;
        try {
          store->check_is_in_place();
          // An older copy that is written over the file shows only in what it holds.
          store->rest();
          const Position position = Stream(*store).last_position(std::nullopt);
          has_gone_back = has_gone_back || position < std::exchange(last_position, position);
          troubles = has_gone_back ? std::vector{DatabaseFault::replaced().reason()}
                                   : read_findings(store->folder().path());
        } catch (const DatabaseFault& fault) {
          troubles = {fault.reason()};
        }
        daemon.with([&](SharedState& shared) { shared.database_troubles = std::move(troubles); });
      });
}

std::jthread verify_daily(DaemonState& daemon) {
  return repeat_in_background(
      "verifying the database", 1s,
      [&daemon, verified_at = std::optional<Time>(),
       skimmed_at =
           std::optional<std::chrono::steady_clock::time_point>()](const std::stop_token& stop) mutable {
        const auto settings = daemon.settings();
        const SiteSettings& site = settings->site;
        const Time now = system_now();
        const auto quiet_since = site.schedule.quiet_since(now, site.zone());
        // Findings from before this start may be of a file that has been restored since.
        const bool has_old_findings = !skimmed_at && !read_findings(site.state_dir).empty();
        if (has_old_findings || (quiet_since && (verified_at < quiet_since || verified_at > now))) {
          verified_at = now;
          skimmed_at = std::chrono::steady_clock::now();
          if (const Verification result = verify(*settings, stop); result.findings.empty()) {
            log::info("",
                      fmt::format("verified {}: the database is sound", counted(result.records, "record")));
          }
        } else if (!skimmed_at || std::chrono::steady_clock::now() - *skimmed_at >= 20s) {
          skimmed_at = std::chrono::steady_clock::now();
          // A connection of its own has nothing cached, and one that may write keeps what it finds.
          Maintenance(*daemon.connect()).check_if_small();
        }
      });
}

}  // namespace pricefeed::service
