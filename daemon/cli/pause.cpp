#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/terminal.hpp"
#include "inspect/status.hpp"
#include "json/json_writer.hpp"
#include "operate/shop_overrides.hpp"

namespace pricefeed::cli {
namespace {

Exit set_pause(Invocation& invocation, bool pause) {
  std::string note;
  std::vector<std::string> shops;
  invocation.parse({{"shop", &shops, "The shops, or `catalog`", true}, note_argument(note)});

  const Settings settings = invocation.load_to_write();
  Store store(settings.site.state_dir, Store::Access::write);
  for (const std::string& shop : shops) {
    require_known(store, settings, shop);
  }
  for (const std::string& shop : shops) {
    const bool changed = set_paused(store, shop, pause, {invocation.user, note}, system_now());
    if (invocation.json) {
      print_line(JsonObject().text("shop", shop).flag("paused", pause).str());
    } else if (pause) {
      print_line("{} {} paused. What it has online stays there until it expires.", shop,
                 changed ? "is" : "was already");
    } else {
      print_line("{} {}.", shop,
                 changed ? (settings.find(shop) && settings.find(shop)->is_pushed ? "may push again"
                                                                                  : "is imported again")
                         : "was not paused");
    }
  }
  return Exit::fine;
}

}  // namespace

Exit pause_command(Invocation& invocation) {
  return set_pause(invocation, true);
}

Exit resume_command(Invocation& invocation) {
  return set_pause(invocation, false);
}
}  // namespace pricefeed::cli
