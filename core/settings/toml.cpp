#include <algorithm>
#include <sstream>
#include <system_error>

#include <fmt/core.h>
#include <toml++/toml.h>

#include "os/file.hpp"
#include "settings/setting.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

void convert(const toml::node& node, Setting& setting) {
  setting.line = node.source().begin.line;
  setting.column = node.source().begin.column;
  const auto add = [&](const toml::node& child, std::string name, std::string key) {
    setting.items.push_back({Setting::Type::table, std::move(name), std::move(key), "", {}, setting.file});
    convert(child, setting.items.back());
  };
  if (const auto* table = node.as_table()) {
    for (const auto& [name, child] : *table) {
      add(child, std::string(name.str()), (setting.key.empty() ? "" : setting.key + ".").append(name.str()));
    }
    std::ranges::stable_sort(setting.items, {},
                             [](const Setting& item) { return std::pair(item.line, item.column); });
  } else if (const auto* list = node.as_array()) {
    setting.type = Setting::Type::list;
    for (const toml::node& child : *list) {
      add(child, setting.name, setting.key);
    }
  } else if (const auto* integer = node.as_integer()) {
    setting.type = Setting::Type::integer;
    setting.scalar = std::to_string(integer->get());
  } else if (const auto* decimal = node.as_floating_point()) {
    // The shortest text that gives this double is the text that was typed, so 1.21 stays exact.
    setting.type = Setting::Type::decimal;
    setting.scalar = fmt::format("{}", decimal->get());
  } else if (const auto* flag = node.as_boolean()) {
    setting.type = Setting::Type::boolean;
    setting.scalar = flag->get() ? "true" : "false";
  } else {
    std::ostringstream date_or_time;
    date_or_time << toml::node_view(node);
    setting.type = Setting::Type::text;
    setting.scalar = node.value_or(date_or_time.str());
  }
}

}  // namespace

Setting parse_settings(std::string_view toml, const SettingsFile& file) {
  Setting root;
  root.file = std::make_shared<const SettingsFile>(file);
  try {
    convert(toml::parse(toml), root);
  } catch (const toml::parse_error& error) {
    throw SettingsError(
        "{}:{}: not valid TOML at column {}: {}. The file is UTF-8, and text stands in "
        "straight quotes, as in key = \"value\".",
        file.path.string(), error.source().begin.line, error.source().begin.column,
        printable(error.description(), 200));
  }
  return root;
}

Setting read_settings(const std::filesystem::path& file, const std::filesystem::path& site_folder) {
  try {
    return parse_settings(read_file(file), {file, site_folder});
  } catch (const std::system_error& error) {
    throw SettingsError("{} cannot be read: {}.", file.string(), error.code().message());
  }
}

}  // namespace pricefeed
