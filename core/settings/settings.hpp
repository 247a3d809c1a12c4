#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "settings/shop_settings.hpp"

namespace pricefeed {

using ShopPointer = std::shared_ptr<const ShopSettings>;

/// What holds for the installation as a whole.
struct SiteSettings {
  std::filesystem::path state_dir = "/var/lib/pricefeed";
  std::int64_t parallel = 32;
  std::int64_t per_host = 4;
  ShopSettings defaults;
  Origins origins;
};

Options site_options(SiteSettings& site);

struct Settings {
  std::filesystem::path file;
  SiteSettings site;
  ShopPointer catalog;  ///< Null without a [catalog].
  std::map<std::string, ShopPointer> shops;

  /// Why each of the other shop files is wrong. One of them stops no other shop.
  std::map<std::string, std::string> invalid;

  /// A shop or the catalogue. Throws a SettingsError when its file is wrong or missing.
  ShopPointer at(const std::string& id) const;
};

/// The defaults, as they are without any file.
SiteSettings default_site_settings();

/// Reads the site's file, and `shops/` and `presets/` beside it.
Settings load_settings(const std::filesystem::path& file);

}  // namespace pricefeed
