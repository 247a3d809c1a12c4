#pragma once

#include <string>

#include "settings/settings.hpp"

namespace pricefeed::service {

/// Runs until SIGTERM or SIGINT. `program` is how mails call pricefeed.
void run_daemon(const Settings& settings, const std::string& program);

}  // namespace pricefeed::service
