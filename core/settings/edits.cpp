#include "settings/edits.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mapping/field.hpp"
#include "net/address.hpp"
#include "net/url.hpp"
#include "settings/mapping_tables.hpp"
#include "settings/units.hpp"
#include "text/text.hpp"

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
  for (const Setting& item : fields.items) {
    if (item.name != "extra" && field_name(item, item.name, Direction::inward) == name) {
      return &item;
    }
  }
  const Setting* extra = fields.find("extra");
  return extra != nullptr && name.starts_with(extra_prefix) ? extra->find(name.substr(extra_prefix.size()))
                                                            : nullptr;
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

}  // namespace

const Setting* setting_at(const Setting& table, std::string_view key) {
  const auto [table_name, name] = table_and_name(key);
  const Setting* holder = table_name.empty() ? &table : table.find(table_name);
  return holder == nullptr ? nullptr : table_name == "fields" ? field_in(*holder, name) : holder->find(name);
}

Setting parse_value(const std::string& key, const std::string& toml, const std::string& origin) {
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

void lay_over(Setting& table, const Edits& edits, const SiteSettings& site) {
  for (const auto& [key, value] : edits) {
    const std::string origin = origin_of(value, site.zone());
    if (std::ranges::count(editable_keys, key) == 0 &&
        (!key.starts_with("fields.") || key == "fields.extra")) {
      throw SettingsError("{}: {} can be set only in the shop's file.", origin, printable(key));
    }
    take_out(table, setting_at(table, key));
    if (value.toml != unset_value) {
      put_in(table, key, parse_value(key, value.toml, origin));
    }
  }
}

void restrict_to_public(FetchOptions& fetch, const Setting& url, const SiteSettings& site) {
  const auto parts = is_url(url.as_text()) ? Url::parse(url.scalar) : std::nullopt;
  // SFTP would offer the site's own key.
  if (!parts || std::ranges::count(split("http https ftp ftps", " "), parts->scheme) == 0) {
    url.refuse("must start with https://, http://, ftp:// or ftps://. Other sources need a shop's file");
  }
  if (!parts->username.empty() || !parts->password.empty()) {
    url.refuse("cannot have a login here. A feed with a login needs a shop's file");
  }
  fetch.trusts_typed_host = std::ranges::count(site.private_feed_hosts, parts->host) > 0;
  if (const auto address = Address::parse(parts->host);
      !fetch.trusts_typed_host && (parts->host == "localhost" || (address && !address->is_public()))) {
    url.refuse(
        "must be a public address. The site's operator can allow a private one, with private_feed_hosts "
        "under [http]");
  }
}

}  // namespace pricefeed
