#include "settings/edits.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/net/address.hpp"
#include "base/net/url.hpp"
#include "base/text/text.hpp"
#include "feed/mapping/field.hpp"
#include "settings/mapping_tables.hpp"
#include "settings/units.hpp"

namespace pricefeed {

namespace {

/// A key's table, which is empty at the top of the file, and its name there.
std::pair<std::string, std::string> table_and_name(std::string_view key) {
  const std::size_t dot = key.find('.');
  return {std::string(key.substr(0, dot == std::string_view::npos ? 0 : dot)),
          std::string(key.substr(dot + 1))};
}

/// A further field can be written as `size`, as `"extra.size"` or in a table `extra`.
const Setting* field_in(const Setting& fields, const std::string& name) {
  const Setting* found = nullptr;
  for_each_field(fields, Direction::inward, [&](const std::string& field, const Setting& rule) {
    found = field == name ? &rule : found;
  });
  return found;
}

void take_out(Setting& table, const Setting* unwanted) {
  if (std::erase_if(table.items, [&](const Setting& item) { return &item == unwanted; }) == 0) {
    for (Setting& item : table.items) {
      take_out(item, unwanted);
    }
  }
}

void put_in(Setting& root, const std::string& key, Setting value) {
  const std::string name = table_and_name(key).first;
  if (!name.empty() && root.find(name) == nullptr) {
    root.items.push_back({Setting::Type::table, name, name, "", {}, value.file});
  }
  (name.empty() ? root : *std::ranges::find(root.items, name, &Setting::name))
      .items.push_back(std::move(value));
}

/// A list of the file's items, and then the console's.
Setting added_to(const Setting* in_file, Setting added, const SiteSettings& site) {
  std::vector<Setting> items;
  if (in_file != nullptr) {
    std::ranges::copy(in_file->as_list(), std::back_inserter(items));
  } else if (added.key == "feed.ignore") {  // A shop's list replaces the site's.
    for (const std::string& name : site.defaults.mapping.ignore) {
      items.push_back(
          {Setting::Type::text, added.name, added.key, name, {}, std::make_shared<const SettingsFile>()});
    }
  }
  std::ranges::copy(added.as_list(), std::back_inserter(items));
  added.type = Setting::Type::list;
  added.items = std::move(items);
  return added;
}

}  // namespace

const Setting* setting_at(const Setting& table, std::string_view key) {
  const auto [table_name, name] = table_and_name(key);
  const Setting* holder = table_name.empty() ? &table : table.find(table_name);
  return holder == nullptr ? nullptr : table_name == "fields" ? field_in(*holder, name) : holder->find(name);
}

Setting parse_value(const std::string& key, const std::string& toml, const std::string& origin) {
  // Each dot in a key nests a table, and the parser has no limit on those.
  constexpr std::ptrdiff_t most_dots = 2000;
  if (std::ranges::count(toml, '.') > most_dots) {
    throw SettingsError("{}: {} is too long for the console. It belongs in the shop's file.", origin,
                        printable(key));
  }
  const auto [table, name] = table_and_name(key);
  const std::string dotted = table.empty() ? toml_key(name) : toml_key(table) + "." + toml_key(name);
  const Setting root = parse_settings(dotted + " = " + toml, {origin, "", true});
  const Setting& holder = table.empty() ? root : root.items.front();
  if (root.items.size() != 1 || holder.items.size() != 1) {
    throw SettingsError("{}: {} must be one value.", origin, printable(key));
  }
  return holder.items.front();
}

std::string origin_of(const EditedValue& value, const cctz::time_zone& zone) {
  return value.who.empty()
             ? "Your change"
             : fmt::format("console, by {} on {}", printable(value.who), local_text(value.time, zone));
}

void check_editable(const std::string& key) {
  if (std::ranges::count(editable_keys, key) == 0 && (!key.starts_with("fields.") || key == "fields.extra")) {
    throw SettingsError("{} can be set only in the shop's file.", printable(key));
  }
}

Hash digest_of(const Edits& edits) {
  Hash digest = 0;
  for (const auto& [key, value] : edits) {
    digest = hash_of(key, hash_of(value.toml, digest));
  }
  return digest;
}

void lay_over(Setting& table, const Edits& edits, const SiteSettings& site) {
  for (const auto& [key, edit] : edits) {
    check_editable(key);
    const Setting* in_file = setting_at(table, key);
    if (edit.toml == unset_value) {
      take_out(table, in_file);
      continue;
    }
    const bool replaces = in_file != nullptr && !is_additive(key);
    Setting value =
        parse_value(key, edit.toml,
                    origin_of(edit, site.zone()) +
                        (replaces ? fmt::format(", in the place of {}:{}",
                                                in_file->file->path.filename().string(), in_file->line)
                                  : ""));
    if (is_additive(key)) {
      value = added_to(in_file, std::move(value), site);
    }
    take_out(table, in_file);
    put_in(table, key, std::move(value));
  }
}

void restrict_to_public(FetchOptions& fetch, const Setting& url, const SiteSettings& site) {
  const auto parts = is_url(url.as_text()) ? Url::parse(url.scalar) : std::nullopt;
  // SFTP would offer the site's own key.
  if (!parts || std::ranges::count(split("http https ftp ftps", " "), parts->scheme) == 0) {
    url.refuse("must start with https://, http://, ftp:// or ftps://. Other sources need a shop's file");
  }
  url.require(parts->username.empty() && parts->password.empty(),
              "cannot have a login here. A feed with a login needs a shop's file");
  fetch.trusts_typed_host = std::ranges::count(site.private_feed_hosts, parts->host) > 0;
  if (const auto address = Address::parse(parts->host);
      !fetch.trusts_typed_host && (parts->host == "localhost" || (address && !address->is_public()))) {
    url.refuse(
        "must be a public address. The site's operator can allow a private one, with private_feed_hosts "
        "under [http]");
  }
}

}  // namespace pricefeed
