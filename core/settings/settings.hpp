#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "settings/edits.hpp"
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
  /// What has been set in the console, by shop.
  std::map<std::string, Edits> edits{};

  /// The ids of all shop files, valid or not, and of the catalogue.
  std::set<std::string> ids() const;

  /// A shop or the catalogue; null when it has no valid settings.
  ShopPointer find(const std::string& id) const;

  /// Throws a SettingsError where `find` gives null.
  ShopPointer at(const std::string& id) const;

  /// Whether the shop has settings, valid or not, in a file or from the console.
  bool has_settings(const std::string& id) const { return find(id) || invalid.contains(id); }
  std::filesystem::path shops_folder() const { return file.parent_path() / "shops"; }
  /// What the console has set for that shop.
  Edits edits_of(const std::string& id) const { return edits.contains(id) ? edits.at(id) : Edits(); }
};

/// The catalogue of a site without a [catalog], which can still be pushed to.
ShopPointer bare_catalog(const Settings& settings);

/// Throws a SettingsError unless it can be a shop's id.
void check_shop_id(const std::string& id);

/// The shop's file; nothing for a shop that has none. Throws a SettingsError.
std::optional<Setting> read_shop_file(const Settings& settings, const std::string& id);
/// A shop's file, if it has one, with the edits laid over it. Only a shop without a file takes its `url` from
/// them, or the file's login could be sent elsewhere.
Setting edited_table(std::optional<Setting> file, Edits edits, const SiteSettings& site);
/// What such a table gives. Throws a SettingsError.
ShopSettings read_edited_shop(const std::string& id, const Setting& table, const SiteSettings& site);

/// Reads the console's edits from that state folder. Throws a std::runtime_error.
using ReadEdits = std::function<std::map<std::string, Edits>(const std::filesystem::path&)>;

/// Reads the site's file, `shops/` and `presets/` beside it, and the console's edits.
Settings load_settings(const std::filesystem::path& file, const ReadEdits& read_edits);
/// Reads it all again. A file that is wrong leaves its own earlier settings in force.
Settings reload_settings(const Settings& earlier, const ReadEdits& read_edits);

}  // namespace pricefeed
