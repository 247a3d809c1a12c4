#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "operate/onboard/check.hpp"
#include "settings/settings.hpp"

namespace pricefeed {

/// A shop that is to be added.
struct NewShop {
  std::string id;
  std::string url;  ///< Or an absolute path.
  std::string name{};
  std::vector<std::string> contact{};
  std::string currency{};
  std::string country{};
};

/// Reads a list with the columns id and url, and maybe name, contact, currency and country. Throws a
/// RequestError.
std::vector<NewShop> read_new_shops(const std::filesystem::path& list);

/// The settings that its file would give. Throws a SettingsError, or a RequestError when the shop exists.
ShopSettings settings_for(const NewShop& new_shop, const Settings& settings);

/// Writes the shop's file, and returns its path. For a feed that cannot be imported as it is, that is a
/// draft, which no round picks up.
std::filesystem::path write_shop_file(const NewShop& new_shop, const Check& check, const Settings& settings);

/// Whether the warning leaves the operator something to decide.
bool asks_for_a_setting(const Warning& warning);

}  // namespace pricefeed
