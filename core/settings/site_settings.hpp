#pragma once

#include <filesystem>
#include <string>

#include "settings/alert_options.hpp"
#include "settings/schedule.hpp"
#include "settings/shop_settings.hpp"
#include "settings/sink_settings.hpp"

namespace pricefeed {

/// What holds for the installation as a whole.
struct SiteSettings {
  std::filesystem::path state_dir = "/var/lib/pricefeed";
  Schedule schedule;
  std::int64_t parallel = 32;
  std::int64_t per_host = 4;
  AlertOptions alert;
  std::string listen;
  std::string public_url;
  std::string brand_aliases;  ///< As BrandAliases takes them.
  std::filesystem::path socket;
  std::map<std::string, SinkOptions> sinks;
  std::map<std::string, Seconds> keep_by_feed;
  ShopSettings defaults;
  Origins origins;

  const cctz::time_zone& zone() const { return defaults.mapping.zone; }

  /// Where a browser finds the console, without a slash at the end. Empty when it is not served.
  std::string console_url() const;
};

Options site_options(SiteSettings& site);

/// The settings without any file. The presets in that folder are added to the built-in ones.
SiteSettings default_site_settings(const std::filesystem::path& presets = "");

}  // namespace pricefeed
