#include "cli/command.hpp"

#include <fmt/core.h>

#include "operate/shop_editing.hpp"
#include "os/process.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {

Settings Invocation::load() const {
  if (std::error_code error; !std::filesystem::exists(config, error) && !error) {
    throw SettingsError("There is no settings file {}. Name one with --config FILE or $PRICEFEED_CONFIG.",
                        config.string());
  }
  return load_settings(config, read_stored_edits);
}

Settings Invocation::load_to_write() const {
  Settings settings = load();
  become_owner_of(settings.site.state_dir);
  return settings;
}

std::string Invocation::command(std::string_view words) const {
  return config_was_named ? fmt::format("pricefeed --config {} {}", shell_word(config.native()), words)
                          : fmt::format("pricefeed {}", words);
}

}  // namespace pricefeed::cli
