#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/time/daily_time.hpp"
#include "settings/shop_settings.hpp"
#include "settings/sink_settings.hpp"

namespace pricefeed {

struct AlertOptions {
  std::string smtp = "smtp://127.0.0.1:25";
  std::string starttls = "auto";
  std::string username;
  std::string password;
  std::filesystem::path ca_file;
  std::string from;
  std::string site_name;
  std::vector<std::string> to;
  std::vector<std::string> hook;
  Seconds hook_timeout{30};
  DailyTime digest{std::chrono::hours(8)};
  std::int64_t min_free = std::int64_t{256} << 20;
  std::int64_t max_wal_size = std::int64_t{256} << 20;

  /// Shops are mailed once the operator has set up mail in any way.
  bool sends_mail() const { return !to.empty() || !from.empty(); }
};

/// The hours in which imports start, by the wall clock.
struct Schedule {
  DailyTime start{std::chrono::hours(5)};
  DailyTime stop{std::chrono::hours(1)};
  DailyTime full_round{std::chrono::minutes(15)};

  bool is_open(Time now, const cctz::time_zone& zone) const {
    const DailyTime time = DailyTime::of(now, zone);
    return start < stop ? start <= time && time < stop : start <= time || time < stop;
  }

  /// When the present quiet hours began; nothing outside them. They are those without rounds or, with rounds
  /// around the clock, the hour from 03:00.
  std::optional<Time> quiet_since(Time now, const cctz::time_zone& zone) const {
    using namespace std::chrono_literals;
    const Time since = (start == stop ? DailyTime{3h} : stop).latest(now, zone);
    return (start == stop ? now - since < 1h : !is_open(now, zone)) ? std::optional(since) : std::nullopt;
  }
};

/// What holds for the installation as a whole.
struct SiteSettings {
  std::filesystem::path state_dir = "/var/lib/pricefeed";
  Schedule schedule;
  std::int64_t parallel = 32;
  std::int64_t per_host = 4;
  AlertOptions alert;
  std::string listen;
  std::string public_url;
  std::vector<std::string> private_feed_hosts;
  std::string brand_aliases;  ///< As BrandAliases takes them.
  std::int64_t min_shops = 2;
  std::filesystem::path socket;
  std::map<std::string, SinkOptions> sinks;
  std::map<std::string, Seconds> keep_by_feed;
  ShopSettings defaults;
  Origins origins;

  const cctz::time_zone& zone() const { return defaults.mapping.zone; }
  bool grows_catalog() const { return defaults.guards.catalog_grows; }

  /// Where a browser finds the console, without a slash at the end. Empty when it is not served.
  std::string console_url() const;
};

Options site_options(SiteSettings& site);

/// The settings without any file. The presets in that folder are added to the built-in ones.
SiteSettings default_site_settings(const std::filesystem::path& presets = "");

}  // namespace pricefeed
