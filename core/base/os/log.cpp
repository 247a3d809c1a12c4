#include "base/os/log.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <syslog.h>

#include "base/text/wording.hpp"

namespace pricefeed::log {
namespace {

bool to_journal = false;

void write(spdlog::level::level_enum level, int priority, std::string_view shop, std::string_view message) {
  // One line each, so that a feed's text cannot pose as an entry of its own.
  spdlog::log(level, "{}{}{}{}", to_journal ? fmt::format("<{}>", priority) : "", shop,
              shop.empty() ? "" : ": ", printable(message, 2000));
}

}  // namespace

void start(Style style) {
  to_journal = style == Style::journal;
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_color_sink_mt>()));
  spdlog::set_level(style == Style::silent    ? spdlog::level::off
                    : style == Style::command ? spdlog::level::warn
                                              : spdlog::level::info);
  spdlog::set_pattern(to_journal ? "%v" : style == Style::service ? "%Y-%m-%d %T %^%l%$: %v" : "%^%l%$: %v");
}

void info(std::string_view shop, std::string_view message) {
  write(spdlog::level::info, LOG_INFO, shop, message);
}

void warn(std::string_view shop, std::string_view message) {
  write(spdlog::level::warn, LOG_WARNING, shop, message);
}

void error(std::string_view shop, std::string_view message) {
  write(spdlog::level::err, LOG_ERR, shop, message);
}

}  // namespace pricefeed::log
