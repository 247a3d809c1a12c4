#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/build_info.hpp"

namespace pricefeed::web {

/// The files of daemon/web/files, which the build embeds.
std::span<const EmbeddedFile> files();

/// Fills the template `name`, inside the layout, from a JSON object. The others are its partials, as `_name`.
std::string render(std::string_view name, std::string_view json);

}  // namespace pricefeed::web
