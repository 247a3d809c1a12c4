#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "model/codes.hpp"
#include "settings/sink_settings.hpp"
#include "text/text.hpp"

namespace pricefeed::cli {
namespace {

void print_options(std::string_view heading, const Options& options) {
  print_line("\n## {}\n\n| Key | Default | Meaning |\n|---|---|---|", heading);
  for (const auto& [key, binding, help] : options) {
    const std::string value = binding.show();
    print_line("| `{}` | {} | {} |", key, value.empty() ? "" : "`" + value + "`", help);
  }
}

void print_settings() {
  SiteSettings site = default_site_settings();
  print_options("In `pricefeed.toml`", site_options(site));
  print_options("In a shop's file, or under `[catalog]`", own_options(site.defaults));
  print_options("In either: the site's value is the default for all shops", shared_options(site.defaults));
  SinkOptions sink;
  print_options("Under `[sinks.NAME]`", sink_options(sink));
}

/// Markdown would show `&amp;` as the very character that it warns of.
std::string escaped(std::string_view text) {
  std::string markdown;
  for (const char c : text) {
    markdown.append(c == '&' ? "\\" : "") += c;
  }
  return markdown;
}

void print_codes(std::string_view heading, std::optional<Outcome> outcome, bool alerts = false) {
  print_line("\n## {}\n\n| Code | Meaning | Fix |\n|---|---|---|", heading);
  for (const CodeInfo& info : all_codes()) {
    if (info.outcome == outcome && is_alert_only(info.code) == alerts) {
      print_line("| `{}` | {} | {} |", info.name, info.meaning,
                 escaped(trim(fmt::format("{} {}", info.fix, info.hint))));
    }
  }
}

}  // namespace

Exit reference_command(Invocation& invocation) {
  std::string topic;
  invocation.parse({{"topic", &topic, "", true, {"settings", "codes"}}});

  if (topic == "settings") {
    print_settings();
  } else {
    print_codes("Held", Outcome::held);
    print_codes("Rejected", Outcome::rejected);
    print_codes("Failed", Outcome::failed);
    print_codes("Warnings", std::nullopt);
    print_codes("Further alerts", std::nullopt, true);
  }
  return Exit::fine;
}

}  // namespace pricefeed::cli
