#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/report_text.hpp"
#include "inspect/status.hpp"
#include "operate/ordered_imports.hpp"

namespace pricefeed::cli {

Exit rollback_command(Invocation& invocation) {
  std::string shop;
  std::optional<RunId> run;
  std::string note;
  invocation.parse({{"shop", &shop, "The shop, or `catalog`", true},
                    {"run", &run, "The last good run; `status SHOP` lists them", true},
                    note_argument(note)});

  const Settings settings = invocation.load_to_write();
  Store store(settings.site.state_dir, Store::Access::write);
  require_known(store, settings, shop);
  const Report report = roll_back(store, settings, shop, run.value(), {.by = {invocation.user, note}});
  print_report(report, invocation);
  if (!invocation.json && is_accepted(report.outcome)) {
    print_line("    It is as after run {}, and paused. Once its feed is mended: {}", *run,
               invocation.command("resume " + shop));
    if (status_of(store, settings, shop, report.time).expires_at().value_or(never) <= report.time) {
      print_line("    Its offers have expired, and stay offline until an import confirms them.");
    }
  }
  return is_accepted(report.outcome) ? Exit::fine : Exit::trouble;
}

}  // namespace pricefeed::cli
