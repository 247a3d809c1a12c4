#include "settings/presets.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "model/build_info.hpp"
#include "model/text.hpp"
#include "settings/field_rules.hpp"

namespace pricefeed {
namespace {

Preset read_preset(const Setting& file) {
  file.allow_only(std::vector<std::string>{"signature", "fields", "xml_fields"});
  Preset preset{.name = file.file->path.stem(), .digest = hash_of(file.to_toml())};
  if (const Setting* signature = file.find("signature")) {
    preset.signature = signature->as_texts();
  }
  if (const Setting* fields = file.find("fields")) {
    read_field_rules(*fields, preset.fields);
  }
  if (const Setting* fields = file.find("xml_fields")) {
    read_field_rules(*fields, preset.xml_fields);
  }
  return preset;
}

}  // namespace

std::shared_ptr<const std::vector<Preset>> load_presets(const std::filesystem::path& folder) {
  std::vector<Preset> presets;
  for (const auto& [name, text] : build_info::presets()) {
    presets.push_back(read_preset(parse_settings(text, {name, ""})));
  }
  for (const auto& path : settings_files_in(folder)) {
    std::erase_if(presets, [&](const Preset& built_in) { return built_in.name == path.stem(); });
    presets.push_back(read_preset(read_settings(path)));
  }
  return std::make_shared<const std::vector<Preset>>(std::move(presets));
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
    throw SettingsError(fmt::format("{} cannot be read: {}.", folder.string(), error.message()));
  }
  std::ranges::sort(files, {}, [](const auto& path) { return path.stem(); });
  return files;
}

}  // namespace pricefeed
