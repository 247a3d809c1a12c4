#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/terminal.hpp"
#include "inspect/status.hpp"
#include "json/json_writer.hpp"
#include "operate/shop_overrides.hpp"

namespace pricefeed::cli {

Exit alert_snooze_command(Invocation& invocation) {
  std::string shop;
  std::string time = "1d";
  invocation.parse(
      {{"shop", &shop, "The shop, or `catalog`", true},
       {"time,--for,--until", &time,
        "A duration such as 12h or 3d, or a time such as \"2027-03-01 09:00\"; a day unless given"}},
      "What is still wrong afterwards is told then. `--for 0s` ends a snooze.");

  const Settings settings = invocation.load_to_write();
  const Time now = system_now();
  const Time until = time_to_come(time, now, settings.site.zone());
  Store store(settings.site.state_dir, Store::Access::write);
  require_known(store, settings, shop);
  snooze(store, shop, until, {invocation.user}, now);
  print_line(invocation.json ? JsonObject().text("shop", shop).time("snoozed_until", until).str()
             : until == now
                 ? fmt::format("{} alerts again.", shop)
                 : fmt::format("{} is quiet until {}.", shop, local_text(until, settings.site.zone())));
  return Exit::fine;
}

}  // namespace pricefeed::cli
