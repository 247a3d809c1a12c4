#include "cli/command.hpp"

#include "base/os/process.hpp"
#include "feed/mapping/dates.hpp"
#include "operate/actions/shop_editing.hpp"
#include "operate/inspect/status.hpp"
#include "settings/units.hpp"

namespace pricefeed::cli {

Workspace::Workspace(Settings loaded, Store::Access access, const std::string& only_shop)
    : settings(std::move(loaded)), store(settings.site.state_dir, access) {
  if (!only_shop.empty()) {
    require_shop(store, settings, only_shop);
  }
}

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

std::size_t Invocation::row_limit(std::optional<std::int64_t> limit, std::int64_t usual) const {
  if (limit.value_or(1) < 1) {
    throw RequestError("--limit is 1 or more.");
  }
  return static_cast<std::size_t>(limit.value_or(json ? INT64_MAX : usual));
}

std::string Invocation::command(std::string_view words) const {
  return config_was_named ? fmt::format("pricefeed --config {} {}", shell_word(config.native()), words)
                          : fmt::format("pricefeed {}", words);
}

std::vector<Code> guards_named(const std::vector<std::string>& reasons) {
  std::vector<std::string> guards;
  for (const CodeInfo& info : all_codes()) {
    if (info.outcome == Outcome::held) {
      guards.emplace_back(info.name);
    }
  }
  std::vector<Code> codes;
  for (const std::string& list : reasons) {
    for (const std::string_view name : split(list, ",")) {
      if (std::ranges::count(guards, name) == 0) {
        throw RequestError("\"{}\" is no guard. Did you mean {}? They are: {}.", printable(name),
                           nearest(name, guards), listed(guards));
      }
      codes.push_back(code_named(name).value());
    }
  }
  return codes;
}

Time time_to_come(const std::string& duration_or_time, Time now, const cctz::time_zone& zone) {
  const auto span = duration_or_time == "now" ? Seconds(0) : parse_duration(duration_or_time);
  const auto time = span ? now + *span : parse_time(duration_or_time, DayEdge::end, zone);
  if (!time || *time < now || span == forever) {
    throw RequestError(
        R"("{}" is neither a duration such as 12h, nor a time to come such as "2027-03-01 09:00".)",
        printable(duration_or_time));
  }
  return *time;
}

}  // namespace pricefeed::cli
