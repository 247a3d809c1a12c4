#pragma once

#include <string>
#include <thread>

#include "context/daemon_state.hpp"
#include "settings/settings.hpp"

namespace pricefeed::service {

/// Runs until SIGTERM or SIGINT. `program` is how mails call pricefeed.
void run_daemon(const Settings& settings, const std::string& program);

// The daemon's jobs beside imports and requests. Each has its own thread and connection, so none delays
// another.

/// Keeps the alerts in step with the shops. `program` is how mails call pricefeed.
std::jthread keep_alerts(DaemonState& daemon, std::string program);

/// Notices when the database is damaged, deleted or replaced.
std::jthread watch_database(DaemonState& daemon);

/// Verifies the database once a day, in the quiet hours.
std::jthread verify_daily(DaemonState& daemon);

/// Counts how long each pushing shop could have pushed, and has not. It goes by the steady clock and only
/// while the daemon runs, so neither our downtime nor a jump of the wall clock counts against a shop.
std::jthread count_silence(DaemonState& daemon);

/// Puts on the change stream what the clock changes, and keeps a runner going for each sink in the settings.
std::jthread run_sinks(DaemonState& daemon);

/// Prunes history, and empties the WAL.
std::jthread keep_house(DaemonState& daemon);

/// Grows the catalogue, and keeps the matches by title up with it and with the other shops.
std::jthread keep_matches(DaemonState& daemon);

/// Ranks a large site's unmatched offers ahead of the review.
std::jthread rank_review(DaemonState& daemon);

/// Keeps the console's search index up with the records.
std::jthread index_for_search(DaemonState& daemon);

/// Releases the withheld offers that the market has come near without an import, as when another shop's sale
/// starts.
std::jthread review_market_holds(DaemonState& daemon);

/// Keeps the lists by category in `published_products` quick.
std::jthread summarise_products(DaemonState& daemon);

}  // namespace pricefeed::service
