#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "settings/site_settings.hpp"

namespace pricefeed {

using ShopPointer = std::shared_ptr<const ShopSettings>;

struct Settings {
  std::filesystem::path file;
  SiteSettings site;
  ShopPointer catalog;  ///< Null without a [catalog].
  std::map<std::string, ShopPointer> shops;

  /// Why each shop file that is wrong is so. One of them stops no other shop.
  std::map<std::string, std::string> invalid;

  /// Only after a reload: why the site's file is wrong.
  std::string site_error;

  /// The ids of all shop files, valid or not, and of the catalogue.
  std::set<std::string> ids() const;

  /// A shop or the catalogue; null when it has no valid settings.
  ShopPointer find(const std::string& id) const;

  /// Throws a SettingsError where `find` gives null.
  ShopPointer at(const std::string& id) const;

  bool has_file(const std::string& id) const { return find(id) || invalid.contains(id); }
  std::filesystem::path shops_folder() const { return file.parent_path() / "shops"; }
};

/// The catalogue of a site without a [catalog], which can still be pushed to.
ShopPointer bare_catalog(const Settings& settings);

/// Throws a SettingsError unless it can be a shop's id.
void check_shop_id(const std::string& id);

/// Reads the site's file, and `shops/` and `presets/` beside it.
Settings load_settings(const std::filesystem::path& file);

/// Reads all files again. One that is wrong leaves its own earlier settings in force.
Settings reload_settings(const Settings& earlier);

}  // namespace pricefeed
