#include "settings/settings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "model/json_writer.hpp"
#include "model/offer.hpp"
#include "model/text.hpp"
#include "model/wording.hpp"
#include "settings/presets.hpp"

namespace pricefeed {
namespace {

Binding time_zone(cctz::time_zone& zone) {
  return {[&](const Setting& setting) {
            if (!cctz::load_time_zone(setting.as_text(), &zone)) {
              setting.refuse("must be a time zone such as \"Europe/Amsterdam\"");
            }
          },
          [&] { return zone == cctz::local_time_zone() ? "" : json_string(zone.name()); }};
}

void check_shop_id(const std::filesystem::path& file) {
  const std::string id = file.stem();
  if (id == catalog_id) {
    throw SettingsError(
        fmt::format("{}: the id \"catalog\" is reserved. Set up the catalogue under [catalog] in the "
                    "main file.",
                    file.string()));
  }
  const auto is_allowed = [](char c) {
    return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
  };
  if (!std::ranges::all_of(id, is_allowed) || id.starts_with('-')) {
    throw SettingsError(
        fmt::format("{}: the file's name is the shop's id, which takes letters, digits, \"-\", \"_\" "
                    "and \".\". Rename the file.",
                    file.string()));
  }
}

/// The shops' way of writing a feed says nothing about the catalogue's.
ShopSettings catalog_defaults(const ShopSettings& shops) {
  ShopSettings catalog = shops;
  catalog.read = {};
  catalog.mapping = {};
  catalog.mapping.is_catalog = true;
  catalog.mapping.presets = shops.mapping.presets;
  catalog.mapping.zone = shops.mapping.zone;
  std::erase_if(catalog.origins, [](const auto& origin) {
    return !origin.first.starts_with("download.") && !origin.first.starts_with("guards.");
  });
  return catalog;
}

}  // namespace

Options site_options(SiteSettings& site) {
  return {
      {"state_dir", bind::path(site.state_dir), "Holds `pricefeed.db` and the kept feeds."},
      {"schedule.timezone", time_zone(site.defaults.mapping.zone),
       "For the schedule and for sale dates without an offset. Unset, it is the machine's."},
      {"download.parallel", bind::integer(site.parallel, 1, 128), "How many shops are imported at once."},
      {"download.per_host", bind::integer(site.per_host, 1, 128), "How many of them may be on one host."},
  };
}

ShopPointer Settings::at(const std::string& id) const {
  if (id == catalog_id) {
    return catalog ? catalog : throw SettingsError(fmt::format("{} has no [catalog].", file.string()));
  }
  if (const auto shop = shops.find(id); shop != shops.end()) {
    return shop->second;
  }
  if (const auto error = invalid.find(id); error != invalid.end()) {
    throw SettingsError(error->second);
  }
  std::vector<std::string> ids;
  std::ranges::transform(shops, std::back_inserter(ids), [](const auto& shop) { return shop.first; });
  throw SettingsError(fmt::format("There is no shop \"{}\" in {}.{}", printable(id),
                                  (file.parent_path() / "shops").string(),
                                  ids.empty() ? "" : fmt::format(" Did you mean {}?", nearest(id, ids))));
}

SiteSettings default_site_settings() {
  SiteSettings site;
  site.defaults.mapping.zone = cctz::local_time_zone();
  site.defaults.mapping.presets = load_presets("");
  return site;
}

Settings load_settings(const std::filesystem::path& file) {
  const Setting root = read_settings(file);
  Settings settings{file, {}, nullptr, {}, {}};
  SiteSettings& site = settings.site;
  site.defaults.mapping.zone = cctz::local_time_zone();
  site.defaults.mapping.presets = load_presets(file.parent_path() / "presets");

  Options options = site_options(site);
  std::ranges::move(shared_options(site.defaults), std::back_inserter(options));
  for (const Option& own : own_options(site.defaults)) {
    options.push_back(
        {own.key, {[](const Setting& setting) { setting.refuse("belongs in a shop's own file"); }, {}}, ""});
  }
  options.push_back({catalog_id, {[](const Setting&) {}, {}}, ""});
  apply(root, options, site.origins);
  site.defaults.origins = site.origins;

  if (const Setting* catalog = root.find(catalog_id)) {
    settings.catalog = std::make_shared<const ShopSettings>(
        read_shop(catalog->name, *catalog, catalog_defaults(site.defaults)));
    site.defaults.guards.has_catalog = true;
  }
  for (const auto& path : settings_files_in(file.parent_path() / "shops")) {
    try {
      check_shop_id(path);
      settings.shops[path.stem()] =
          std::make_shared<const ShopSettings>(read_shop(path.stem(), read_settings(path), site.defaults));
    } catch (const SettingsError& error) {
      settings.invalid[path.stem() == catalog_id ? path.filename() : path.stem()] = error.what();
    }
  }
  return settings;
}

}  // namespace pricefeed
