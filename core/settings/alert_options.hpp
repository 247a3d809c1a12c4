#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "time/daily_time.hpp"

namespace pricefeed {

struct AlertOptions {
  std::string smtp = "smtp://127.0.0.1:25";
  std::string starttls = "auto";
  std::string username;
  std::string password;
  std::filesystem::path ca_file;
  std::string from;
  std::vector<std::string> to;
  std::vector<std::string> hook;
  Seconds hook_timeout{30};
  DailyTime digest{std::chrono::hours(8)};
  std::int64_t min_free = std::int64_t{256} << 20;
  std::int64_t max_wal_size = std::int64_t{256} << 20;

  /// Shops are mailed once the operator has set up mail in any way.
  bool sends_mail() const { return !to.empty() || !from.empty(); }
};

}  // namespace pricefeed
