#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/report_text.hpp"
#include "context/tokens.hpp"
#include "inspect/status.hpp"
#include "operate/ordered_imports.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {

Exit remove_command(Invocation& invocation) {
  std::string shop;
  std::string note;
  bool yes = false;
  invocation.parse(
      {{"shop", &shop, "The shop, or `catalog`", true},
       {"-y,--yes", &yes, "Do not ask on a terminal"},
       note_argument(note)},
      "Its tokens are revoked. A shop that still has its file is paused too; `resume` brings its "
      "offers back.");

  const Settings settings = invocation.load_to_write();
  Store store(settings.site.state_dir, Store::Access::write);
  require_known(store, settings, shop);
  const std::int64_t online = status_of(store, settings, shop, system_now()).online;
  if (!yes && !invocation.json && is_interactive() &&
      !confirm(fmt::format("Take the {} of {} offline?", counted(online, "record"), shop))) {
    return Exit::trouble;
  }
  // They would be valid for whoever gets its id next.
  const std::int64_t tokens = Tokens(settings.site.state_dir).revoke_all_of(shop);
  const Report report = remove_shop(store, settings, shop, {.by = {invocation.user, note}});
  if (invocation.json || !is_accepted(report.outcome)) {
    print_report(report, invocation);
  } else {
    print_line("{} is removed: {} went offline.", shop,
               counted(report.counts.removed, shop == catalog_id ? "product" : "offer"));
    if (tokens > 0) {
      print_line("Revoked its {}.", counted(tokens, "token"));
    }
    if (const ShopPointer own = settings.find(shop); own && own->is_pushed) {
      print_line(
          "It is paused. To bring it back, roll it back to a run that `status {}` lists, and resume it.",
          shop);
    } else if (settings.has_settings(shop)) {
      print_line("It still has its settings, so it is paused. To bring it back: " +
                 invocation.command("resume " + shop));
    }
  }
  return is_accepted(report.outcome) ? Exit::fine : Exit::trouble;
}

}  // namespace pricefeed::cli
