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

/// Does the work that follows the commits: matches, markets, summaries, the review and the search.
std::jthread follow_commits(DaemonState& daemon);

}  // namespace pricefeed::service
