#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

struct Verification {
  std::vector<Reason> findings;           ///< None when all is sound.
  std::int64_t records = 0;               ///< How many were read back.
  std::int64_t compared = 0;              ///< The feeds that were compared with their kept file.
  std::vector<std::string> not_compared;  ///< Why each other feed with a kept file was not.
};

/// Checks the database, and each shop's stored offers against its kept feed. It changes nothing in the
/// database, and keeps its findings for `status` and the daemon.
Verification verify(const Settings& settings, const std::stop_token& stop);

/// What is known to be wrong with the database. A small one is looked through on the spot.
std::vector<Reason> database_troubles(Store& store);

}  // namespace pricefeed
