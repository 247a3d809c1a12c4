#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.hpp"
#include "settings/setting.hpp"

namespace pricefeed {

/// Ties a member of the typed settings to its TOML form.
struct Binding {
  std::function<void(const Setting&)> read;
  std::function<std::string()> show;           ///< Empty when nothing is set.
  std::function<std::string()> show_masked{};  ///< Only for a secret.
};

/// A row of the one table from which settings are read, shown and documented.
struct Option {
  std::string_view key;
  Binding binding;
  std::string_view help;
};

using Options = std::vector<Option>;

/// Where each key that is not at its default was set.
using Origins = std::map<std::string, std::string, std::less<>>;

/// Reads a table into the options' members. Throws a SettingsError for an unknown key or a wrong value.
/// `prefix` is what the options' keys have before the names in this table, such as `download.`.
void apply(const Setting& table, const Options& options, Origins& origins, const std::string& prefix = "");

/// `name = { key = value, ... }`, of the options that are set.
std::string show_table(std::string_view name, const Options& options, bool is_masked);

/// `{ a = 1, b = 2 }`, where `show` gives each `a = 1`. Empty if there are no items.
template <class Items, class Show>
std::string inline_table(const Items& items, const Show& show) {
  return items.empty() ? "" : "{ " + joined(items, ", ", show) + " }";
}

namespace bind {

/// Gives the value to store, or refuses the setting.
using Check = std::string (*)(const Setting&);
inline constexpr Check any_text = [](const Setting& setting) { return setting.as_text(); };

Binding text(std::string& member, Check check = any_text);
Binding texts(std::vector<std::string>& member, Check check = any_text);
Binding one_of(std::string& member, const std::vector<std::string>& choices);
Binding secret(std::string& member);
Binding path(std::filesystem::path& member);
Binding flag(bool& member);
Binding integer(std::int64_t& member, std::int64_t least, std::int64_t most);
Binding percent(double& member);
Binding duration(Seconds& member, Seconds least = Seconds(0), Seconds most = forever);
Binding size(std::int64_t& member);

/// `names` are those of the enum's values, in their order. A value after those stands for no choice.
template <class Enum>
Binding choice(Enum& member, const std::vector<std::string>& names) {
  return {[&member, names](const Setting& setting) {
            member = static_cast<Enum>(std::ranges::find(names, setting.as_choice(names)) - names.begin());
          },
          [&member, names] {
            const auto at = static_cast<std::size_t>(member);
            return at < names.size() ? '"' + names[at] + '"' : "";
          }};
}

std::string mail_address(const Setting& setting);
std::string currency_code(const Setting& setting);

/// Text that goes into a header of a request.
std::string single_line(const Setting& setting);

}  // namespace bind
}  // namespace pricefeed
