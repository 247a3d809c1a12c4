#pragma once

#include <span>
#include <string_view>

// Defined in files that the build generates; see cmake/.
namespace pricefeed {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

}  // namespace pricefeed

namespace pricefeed::build_info {

std::string_view version();

/// Differs between any two builds that could read a feed differently.
std::string_view source_digest();

/// The files of config/presets.
std::span<const EmbeddedFile> presets();

/// The files of config/languages.
std::span<const EmbeddedFile> languages();

}  // namespace pricefeed::build_info
