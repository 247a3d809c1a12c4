#pragma once

#include <span>
#include <string>
#include <string_view>

#include "os/build_info.hpp"
#include "web/page_data.hpp"

namespace pricefeed::web {

/// The files of daemon/web/files, which the build embeds.
std::span<const EmbeddedFile> files();

/// Fills the template `name`, inside the layout. The others are its partials, as `_name`.
std::string render(std::string_view name, const PageData& values);

}  // namespace pricefeed::web
