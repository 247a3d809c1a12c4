#include "settings/setting.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include <fmt/core.h>
#include <toml++/toml.h>

#include "base/json/json_writer.hpp"
#include "base/os/file.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "settings/units.hpp"

namespace pricefeed {

namespace {

std::filesystem::path credential_path(const std::string& name, const SettingsFile& file) {
  const char* folder = std::getenv("CREDENTIALS_DIRECTORY");
  if (folder == nullptr) {
    return file.site_folder / "secrets" / name;
  }
  // A credential loaded by itself has its own name, and one from the unit's folder that folder's as a prefix.
  const std::filesystem::path own = std::filesystem::path(folder) / name;
  return std::filesystem::exists(own) ? own : std::filesystem::path(folder) / ("secrets_" + name);
}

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

const std::string& Setting::as_text() const {
  require(type == Type::text, "must be text in quotes");
  return scalar;
}

const std::string& Setting::as_choice(const std::vector<std::string>& choices) const {
  if (std::ranges::find(choices, as_text()) == choices.end()) {
    refuse(fmt::format("cannot be \"{}\". The nearest is \"{}\", out of: {}", printable(scalar),
                       nearest(scalar, choices), listed(choices, 40)));
  }
  return scalar;
}

bool Setting::as_flag() const {
  require(type == Type::boolean, "must be true or false, without quotes");
  return scalar == "true";
}

std::int64_t Setting::as_integer(std::int64_t least, std::int64_t most) const {
  const auto number = type == Type::integer ? parse_integer(scalar) : std::nullopt;
  if (!number || *number < least || *number > most) {
    refuse(fmt::format("must be a whole number from {} to {}, without quotes", least, most));
  }
  return *number;
}

double Setting::as_number(double least, double most) const {
  double number = 0;
  std::from_chars(scalar.data(), scalar.data() + scalar.size(), number);
  if ((type != Type::integer && type != Type::decimal) || !(number >= least && number <= most)) {
    refuse(fmt::format("must be a number from {} to {}, without quotes", least, most));
  }
  return number;
}

Seconds Setting::as_duration() const {
  const auto duration = type == Type::text ? parse_duration(scalar) : std::nullopt;
  require(duration.has_value(), R"(must be a duration such as "30s", "5m", "12h" or "90d", or "never")");
  return *duration;
}

std::filesystem::path Setting::as_path() const {
  return as_text().empty() ? "" : std::filesystem::absolute(file->path.parent_path() / scalar);
}

const std::vector<Setting>& Setting::as_table() const {
  if (type != Type::table) {
    refuse(fmt::format("must be a table, as under [{}]", key));
  }
  return items;
}

std::span<const Setting> Setting::as_list() const {
  return type == Type::list ? std::span(items) : std::span(this, 1);
}

std::vector<std::string> Setting::as_texts() const {
  std::vector<std::string> texts;
  std::ranges::transform(as_list(), std::back_inserter(texts), &Setting::as_text);
  return texts;
}

std::string Setting::as_secret() const {
  if (type == Type::text || file->is_console) {
    return as_text();
  }
  const Setting* path = find("file");
  const Setting* credential = find("credential");
  require((path != nullptr || credential != nullptr) && items.size() == 1,
          R"(must be text in quotes, { file = "..." } or { credential = "..." })");
  try {
    std::string secret =
        read_file(path != nullptr ? path->as_path() : credential_path(credential->as_text(), *file));
    secret.erase(secret.find_last_not_of("\r\n") + 1);
    return secret;
  } catch (const std::system_error& error) {
    refuse(fmt::format("is in a file that cannot be read: {}", error.what()));
  }
}

const Setting* Setting::find(std::string_view member) const {
  const auto found = std::ranges::find(items, member, &Setting::name);
  return type != Type::table || found == items.end() ? nullptr : &*found;
}

const Setting& Setting::at(std::string_view member) const {
  const Setting* found = find(member);
  if (found == nullptr) {
    refuse(fmt::format("needs {}", member));
  }
  return *found;
}

void Setting::allow_only(const std::vector<std::string>& members) const {
  for (const Setting& item : as_table()) {
    if (std::ranges::find(members, item.name) == members.end()) {
      item.refuse_as_unknown(item.name, members);
    }
  }
}

std::string Setting::origin() const {
  return file->is_console ? file->path.string() : fmt::format("{}:{}", file->path.string(), line);
}

std::string Setting::to_toml() const {
  if (type != Type::list && type != Type::table) {
    return type == Type::text ? json_string(scalar) : scalar;
  }
  const std::string members = joined(items, ", ", [&](const Setting& item) {
    return (type == Type::table ? toml_key(item.name) + " = " : "") + item.to_toml();
  });
  return type == Type::list ? "[" + members + "]" : "{ " + members + " }";
}

void Setting::refuse(std::string_view complaint) const {
  throw SettingsError("{}: {} {}.", origin(), printable(key), complaint);
}

void Setting::require(bool condition, std::string_view complaint) const {
  if (!condition) {
    refuse(complaint);
  }
}

void Setting::refuse_as_unknown(std::string_view written, std::span<const std::string> known) const {
  // A key under the wrong table is nearer to its namesake than to any other spelling.
  const auto namesake = std::ranges::find_if(known, [&](const std::string& candidate) {
    return std::string_view(candidate).substr(candidate.rfind('.') + 1) == name;
  });
  throw SettingsError("{}: unknown key {}. Did you mean {}?", origin(), printable(key),
                      namesake != known.end() ? *namesake : nearest(written, known));
}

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

std::vector<std::filesystem::path> settings_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (ascii_lower(entry.path().extension().native()) == ".toml" &&
        !entry.path().filename().native().starts_with('.')) {
      files.push_back(entry.path());
    }
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw SettingsError("{} cannot be read: {}.", folder.string(), error.message());
  }
  std::ranges::sort(files, {}, [](const auto& path) { return path.stem(); });
  return files;
}

}  // namespace pricefeed
