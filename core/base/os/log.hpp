#pragma once

#include <string_view>

// Keeps spdlog, which is slow to compile, in one file. `shop` may be empty.
namespace pricefeed::log {

enum class Style {
  silent,
  command,  ///< Warnings and errors only.
  service,  ///< Everything, with the time.
  journal,  ///< Everything, with the priority prefixes that systemd reads.
};

/// Sends the log to standard error.
void start(Style style);

void info(std::string_view shop, std::string_view message);
void warn(std::string_view shop, std::string_view message);
void error(std::string_view shop, std::string_view message);

}  // namespace pricefeed::log
