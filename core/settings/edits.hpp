#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "base/memory/hash.hpp"
#include "model/override.hpp"
#include "settings/site_settings.hpp"

namespace pricefeed {

// A shop's settings can be edited in the console. The service cannot write its settings files, so the edits
// are kept in the state, and laid over the shop's file key by key.

/// Stands in the place of TOML for a key that the file sets, and the console takes away.
inline constexpr std::string_view unset_value = "unset";

struct EditedValue {
  std::string toml;
  std::string who{};  ///< Empty while it is not saved.
  Time time{};
};

/// One shop's edits, by keys such as `currency`, `feed.preset`, `fields.price` and `filter`.
using Edits = std::map<std::string, EditedValue>;

/// New values as TOML, by key. An empty one ends the edit of its key, so that the file counts again.
using SettingChanges = std::map<std::string, std::string>;

/// The keys that can be edited, beside those under `fields`.
inline constexpr auto editable_keys = std::to_array<std::string_view>(
    {"url", "name", "contact", "currency", "country", "feed.preset", "feed.record", "feed.member",
     "feed.sheet", "feed.delimiter", "feed.encoding", "feed.decimal_mark", "feed.ignore",
     "download.page_parameter", "filter", "rules"});

/// Throws a SettingsError unless the console may set that key.
void check_editable(const std::string& key);

/// Whether the console's value is a list of what it adds to the file's, and not one that replaces it.
inline bool is_additive(std::string_view key) {
  return key == "filter" || key == "rules" || key == "feed.ignore";
}

/// Differs when any value differs. It is 0 for no edits.
Hash digest_of(const Edits& edits);

/// The setting that such a key names in a shop's table; null when there is none.
const Setting* setting_at(const Setting& table, std::string_view key);

/// Parses a key's value. Throws a SettingsError, which starts with `origin`, unless it is exactly one value.
Setting parse_value(const std::string& key, const std::string& toml, const std::string& origin);

/// Lays the edits over a shop's table. Throws a SettingsError for a key that the console may not set.
void lay_over(Setting& table, const Edits& edits, const SiteSettings& site);

/// "console, by desk on 2027-03-01 09:05"
std::string origin_of(const EditedValue& value, const cctz::time_zone& zone);

/// Keeps a URL from the console away from this machine's files, keys and network. Throws a SettingsError.
void restrict_to_public(FetchOptions& fetch, const Setting& url, const SiteSettings& site);

}  // namespace pricefeed
