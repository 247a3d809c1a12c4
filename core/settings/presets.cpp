
#include <algorithm>

#include "base/os/build_info.hpp"
#include "settings/mapping_tables.hpp"
#include "settings/option.hpp"

namespace pricefeed {
namespace {

using Files = std::map<std::string, Setting>;

/// Reads a file over what `preset` has so far, after the one that it extends.
void read_into(Preset& preset, const Setting& file, const Files& files, int depth = 0) {
  file.allow_only({"extends", "signature", "ignore", "currency", "page_sizes", "net_prices", "short_rows",
                   "fields", "xml_fields", "rules", "filter", "relations", "inherit"});
  if (const Setting* base = file.find("extends")) {
    if (!files.contains(base->as_text()) || depth > 8) {
      base->refuse("must name another preset");
    }
    read_into(preset, files.at(base->scalar), files, depth + 1);
    preset.base = base->scalar;
    preset.signature.clear();
  }
  preset.digest = hash_of(file.to_toml(), preset.digest);
  for (const Setting& item : file.items) {
    if (item.name == "signature") {
      std::ranges::transform(item.as_list(), std::back_inserter(preset.signature), &Setting::as_texts);
    } else if (item.name == "ignore") {
      std::ranges::copy(item.as_texts(), std::back_inserter(preset.ignore));
    } else if (item.name == "currency") {
      preset.currencies.clear();
      std::ranges::transform(item.as_list(), std::back_inserter(preset.currencies), bind::currency_code);
    } else if (item.name == "page_sizes") {
      std::ranges::transform(item.as_list(), std::back_inserter(preset.page_sizes), [](const Setting& size) {
        return static_cast<std::int64_t>(size.as_number(1, 1e6));
      });
    } else if (item.name == "net_prices") {
      preset.has_net_prices = item.as_flag();
    } else if (item.name == "short_rows") {
      preset.has_short_rows = item.as_flag();
    } else if (item.name == "xml_fields") {
      Mapping for_xml{.fields = std::move(preset.xml_fields)};
      read_field_rules(item, Direction::inward, for_xml);
      preset.xml_fields = std::move(for_xml.fields);
    } else if (item.name != "extends") {
      read_mapping_table(item, Direction::inward, preset.mapping);
    }
  }
}

}  // namespace

std::shared_ptr<const std::vector<Preset>> load_presets(const std::filesystem::path& folder) {
  Files files;
  for (const auto& [name, text] : build_info::presets()) {
    files[std::filesystem::path(name).stem()] = parse_settings(text, {name, ""});
  }
  for (const auto& path : settings_files_in(folder)) {
    files[path.stem()] = read_settings(path);
  }
  std::vector<Preset> presets;
  for (const auto& [name, file] : files) {
    Preset& preset = presets.emplace_back(Preset{name});
    read_into(preset, file, files);
    Mapping whole = preset.mapping;
    whole.fields.insert(whole.fields.end(), preset.xml_fields.begin(), preset.xml_fields.end());
    check_mapping(whole, Direction::inward);
  }
  return std::make_shared<const std::vector<Preset>>(std::move(presets));
}

}  // namespace pricefeed
