#pragma once

#include <filesystem>

namespace pricefeed {

/// Writes a copy of the database as it is at one moment, while imports go on. An earlier backup at `target`
/// is replaced only once the new one is whole and on disk.
void back_up(const std::filesystem::path& state_dir, const std::filesystem::path& target);

}  // namespace pricefeed
