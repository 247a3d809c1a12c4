#include "settings/settings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "model/offer.hpp"

namespace pricefeed {
namespace {

/// The shops' way of writing a feed says nothing about the catalogue's.
ShopSettings catalog_defaults(const ShopSettings& shops) {
  ShopSettings catalog = shops;
  catalog.frozen_after = forever;
  catalog.read = {};
  catalog.mapping = {};
  catalog.mapping.is_catalog = true;
  catalog.mapping.presets = shops.mapping.presets;
  catalog.mapping.zone = shops.mapping.zone;
  std::erase_if(catalog.origins, [](const auto& origin) {
    return origin.first.starts_with("feed.") || origin.first.starts_with("alert.") ||
           origin.first.find('.') == std::string::npos;
  });
  return catalog;
}

Settings read_site(const std::filesystem::path& file) {
  Setting root = read_settings(file, file.parent_path());
  Settings settings{file, default_site_settings(file.parent_path() / "presets"), nullptr, {}, {}, ""};
  SiteSettings& site = settings.site;

  Options options = site_options(site);
  std::ranges::move(shared_options(site.defaults), std::back_inserter(options));
  for (const Option& own : own_options(site.defaults)) {
    options.push_back(
        {own.key, {[](const Setting& setting) { setting.refuse("belongs in a shop's own file"); }, {}}, ""});
  }
  // Under [catalog], `grow` and `min_shops` are the site's settings. All else there is about the catalogue's
  // own feed.
  std::optional<Setting> feed;
  if (const auto table = std::ranges::find(root.items, catalog_id, &Setting::name);
      table != root.items.end()) {
    feed = *table;
    const auto is_sites = [](const Setting& item) { return item.name == "grow" || item.name == "min_shops"; };
    const bool has_grow = std::erase_if(feed->items, is_sites) > 0;
    std::erase_if(table->items, std::not_fn(is_sites));
    feed = has_grow && feed->items.empty() ? std::nullopt : feed;
  }
  apply(root, options, site.origins);
  site.defaults.origins = site.origins;
  if (feed) {
    settings.catalog =
        std::make_shared<const ShopSettings>(read_shop(feed->name, *feed, catalog_defaults(site.defaults)));
    site.defaults.guards.has_catalog = true;
  }
  return settings;
}

void read_shops(Settings& settings, const ReadEdits& read_edits) {
  std::map<std::string, std::filesystem::path> files;
  for (const auto& path : settings_files_in(settings.shops_folder())) {
    files[path.stem()] = path;
  }
  std::string edits_error;
  try {
    settings.edits = read_edits(settings.site.state_dir);
  } catch (const std::runtime_error& error) {  // Without its edits, a shop could be read wrongly.
    edits_error = fmt::format("The settings that were made in the console cannot be read. {}", error.what());
  }
  for (const auto& [id, edits] : settings.edits) {
    if (edits.contains("url")) {
      files.try_emplace(id);
    }
  }

  settings.shops.clear();
  settings.invalid.clear();
  for (const auto& [id, path] : files) {
    try {
      check_shop_id(id);
      if (!edits_error.empty()) {
        throw SettingsError(edits_error);
      }
      auto file =
          path.empty() ? std::nullopt : std::optional(read_settings(path, settings.file.parent_path()));
      const Setting table = edited_table(std::move(file), settings.edits_of(id), settings.site);
      ShopSettings shop = read_edited_shop(id, table, settings.site);
      shop.edits_digest = digest_of(settings.edits_of(id));
      settings.shops[id] = std::make_shared<const ShopSettings>(std::move(shop));
    } catch (const SettingsError& error) {
      settings.invalid[id == catalog_id ? path.filename().string() : id] = error.what();
    }
  }
}

}  // namespace

ShopPointer bare_catalog(const Settings& settings) {
  ShopSettings catalog = catalog_defaults(settings.site.defaults);
  catalog.id = catalog_id;
  catalog.is_pushed = true;
  return std::make_shared<const ShopSettings>(std::move(catalog));
}

void check_shop_id(const std::string& id) {
  if (id == catalog_id) {
    throw SettingsError(
        "The id \"catalog\" is reserved. The catalogue is set up under [catalog] in the main file.");
  }
  const auto is_allowed = [](char c) {
    return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
  };
  if (id.empty() || id.size() > 200 || !std::ranges::all_of(id, is_allowed) || id.find_first_of("-.") == 0) {
    throw SettingsError(
        R"("{}" cannot be a shop's id and the name of its file: use letters, digits, "-", "_" and ".".)",
        printable(id));
  }
}

std::set<std::string> Settings::ids() const {
  std::set<std::string> all;
  const auto id_of = [](const auto& entry) { return entry.first; };
  std::ranges::transform(shops, std::inserter(all, all.end()), id_of);
  std::ranges::transform(invalid, std::inserter(all, all.end()), id_of);
  if (catalog) {
    all.emplace(catalog_id);
  }
  return all;
}

ShopPointer Settings::find(const std::string& id) const {
  const auto shop = shops.find(id);
  return id == catalog_id ? catalog : shop != shops.end() ? shop->second : nullptr;
}

ShopPointer Settings::at(const std::string& id) const {
  if (ShopPointer shop = find(id)) {
    return shop;
  }
  if (id == catalog_id) {
    throw SettingsError("{} has no [catalog]{}.", file.string(), site.grows_catalog() ? " with a url" : "");
  }
  if (const auto error = invalid.find(id); error != invalid.end()) {
    throw SettingsError(error->second);
  }
  const std::set<std::string> known = ids();
  const std::string meant = nearest(id, std::vector(known.begin(), known.end()));
  throw SettingsError("There is no shop \"{}\" in {}.{}", printable(id), shops_folder().string(),
                      meant.empty() ? "" : fmt::format(" Did you mean {}?", meant));
}

std::optional<Setting> read_shop_file(const Settings& settings, const std::string& id) {
  for (const auto& path : settings_files_in(settings.shops_folder())) {
    if (path.stem() == id) {
      return read_settings(path, settings.file.parent_path());
    }
  }
  return std::nullopt;
}

Setting edited_table(std::optional<Setting> file, Edits edits, const SiteSettings& site) {
  if (file) {
    edits.erase("url");
  }
  Setting table = file ? std::move(*file) : parse_settings("", {"console", "", true});
  lay_over(table, edits, site);
  return table;
}

ShopSettings read_edited_shop(const std::string& id, const Setting& table, const SiteSettings& site) {
  ShopSettings defaults = site.defaults;
  if (table.file->is_console) {
    restrict_to_public(defaults.fetch, table.at("url"), site);
  }
  ShopSettings shop = read_shop(id, table, defaults);
  if (const Setting* fields = table.find("fields")) {
    std::string& origin = shop.origins["fields"] = fields->file->is_console ? "" : fields->origin();
    for (const Setting& field : fields->items) {
      origin += field.file->is_console
                    ? fmt::format("{}{}: {}", origin.empty() ? "" : "; ", field.name, field.origin())
                    : "";
    }
  }
  for (const std::string_view key : editable_keys) {
    const Setting* list = is_additive(key) ? setting_at(table, key) : nullptr;
    if (list != nullptr && list->file->is_console && !list->items.empty() && list->items.front().line > 0 &&
        !list->items.front().file->is_console) {
      shop.origins[std::string(key)] =
          fmt::format("{}; then {}", list->items.front().origin(), list->origin());
    }
  }
  return shop;
}

Settings load_settings(const std::filesystem::path& file, const ReadEdits& read_edits) {
  Settings settings = read_site(file);
  read_shops(settings, read_edits);
  return settings;
}

Settings reload_settings(const Settings& earlier, const ReadEdits& read_edits) {
  Settings settings = earlier;
  try {
    Settings fresh = read_site(earlier.file);
    if (fresh.site.state_dir != earlier.site.state_dir || fresh.site.listen != earlier.site.listen ||
        fresh.site.socket != earlier.site.socket) {
      throw SettingsError("{}: a change of state_dir, socket or listen needs a restart.",
                          earlier.file.string());
    }
    settings.site = std::move(fresh.site);
    settings.catalog = fresh.catalog;
    settings.site_error.clear();
  } catch (const SettingsError& error) {
    settings.site_error = error.what();
  }
  try {
    read_shops(settings, read_edits);
  } catch (const SettingsError& error) {
    settings.site_error = error.what();
  }
  for (const auto& [id, error] : settings.invalid) {
    if (const ShopPointer shop = earlier.find(id)) {
      settings.shops[id] = shop;
    }
  }
  return settings;
}

}  // namespace pricefeed
