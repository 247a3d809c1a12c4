#pragma once

#include <filesystem>

#include "import/stages/import.hpp"
#include "settings/settings.hpp"

// Carrying a shop from one installation to another. What cannot be done is a RequestError. After a crash,
// either function can be called again.
namespace pricefeed {

/// Writes the shop into a file, and then removes its offers here. A PostgreSQL sink leaves them as they are,
/// for the server that takes the file in. Returns how many they were.
std::int64_t move_out(Store& store, const Settings& settings, const std::string& shop,
                      const std::filesystem::path& file, const ImportOptions& options);

struct MovedIn {
  std::string shop;
  std::int64_t lapsed_pins = 0;  ///< Their products are not in this catalogue.
  std::int64_t rematched = 0;    ///< Offers that have another product here, or none.
  bool was_here = false;         ///< This file has been taken in before, so nothing was done.
};

MovedIn move_in(Store& store, const Settings& settings, const std::filesystem::path& file,
                const ImportOptions& options);

}  // namespace pricefeed
