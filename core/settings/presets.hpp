#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "mapping/options.hpp"

namespace pricefeed {

/// The presets built into the program, and those in `folder`, which replace any of the same name.
std::shared_ptr<const std::vector<Preset>> load_presets(const std::filesystem::path& folder);

/// The `.toml` files in a folder, by name, without hidden ones. A folder that is not there is empty.
std::vector<std::filesystem::path> settings_files_in(const std::filesystem::path& folder);

}  // namespace pricefeed
