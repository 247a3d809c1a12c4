#pragma once

#include <filesystem>
#include <string>

#include "feed/mapping/language.hpp"

namespace pricefeed {

/// How a partner wants the export.
struct ExportSettings {
  Mapping mapping;
  std::string delimiter = ",";
  std::string decimal_mark = ".";
};

/// Throws a SettingsError.
ExportSettings load_export_settings(const std::filesystem::path& file);

}  // namespace pricefeed
