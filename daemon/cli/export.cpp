#include "publish/export.hpp"

#include "base/os/log.hpp"
#include "cli/command.hpp"

namespace pricefeed::cli {

Exit export_command(Invocation& invocation) {
  std::string shop;
  std::string format;
  std::string mapping;
  invocation.parse({{"--shop", &shop, "Only this shop's"},
                    {"--format", &format, "CSV unless --json is given", false, {"csv", "jsonl"}},
                    {"--mapping", &mapping, "A TOML file that gives a partner its own columns and values"}},
                   "In CSV, text that a spreadsheet would run as a formula gets an apostrophe in front.");

  auto [settings, store] = invocation.open_to_read(shop);
  const bool as_json = format.empty() ? invocation.json : format == "jsonl";
  const auto partner = mapping.empty() ? std::nullopt : std::optional(load_export_settings(mapping));
  for (const Warning& warning :
       export_offers(store, {shop, as_json, partner ? &*partner : nullptr, settings.site.zone()}, print)) {
    const Example& first = warning.examples.front();
    log::warn("", fmt::format("{} × {}, left empty; first at id {}, {}", name_of(warning.code), warning.count,
                              first.id, first.value));
  }
  return Exit::fine;
}

}  // namespace pricefeed::cli
