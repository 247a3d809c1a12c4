#include "operate/actions/moving.hpp"

#include "cli/command.hpp"
#include "operate/inspect/status.hpp"

namespace pricefeed::cli {

Exit move_out_command(Invocation& invocation) {
  std::string shop;
  std::string file;
  invocation.parse(
      {{"shop", &shop, "The shop", true},
       {"file", &file, "Where to write it", true},
       invocation.note_argument()},
      "Its offers leave this server, and stay in PostgreSQL until `move-in` on another takes them over.");

  auto [settings, store] = invocation.open_to_write();
  const std::int64_t offers = move_out(store, settings, shop, file, {.by = invocation.by});
  invocation.print_result(
      JsonObject().text("shop", shop).text("file", file).number("offers", offers),
      fmt::format(
          "Wrote {} of {} to {}, and removed them here. On the other server, run: pricefeed move-in {}",
          counted(offers, "offer"), shop, file, shell_word(file)));
  return Exit::fine;
}

Exit move_in_command(Invocation& invocation) {
  std::string file;
  invocation.parse({{"file", &file, "A file from `move-out`", true}, invocation.note_argument()},
                   "The shop's settings file is not in it, so copy that too.");

  auto [settings, store] = invocation.open_to_write();
  const MovedIn moved = move_in(store, settings, file, {.by = invocation.by});
  const Settings afterwards = invocation.load();
  const ShopStatus status = status_of(store, afterwards, moved.shop, system_now());
  std::string words = fmt::format("{} has moved in{}, with {} online.", moved.shop,
                                  moved.was_here ? " already" : "", counted(status.online, "offer"));
  if (moved.lapsed_pins > 0) {
    words +=
        fmt::format(" {} lapsed, since this server lacks the product.", counted(moved.lapsed_pins, "pin"));
  }
  if (moved.rematched > 0) {
    words += fmt::format(" {} got another product here, or none.", counted(moved.rematched, "offer"));
  }
  words += status.state == ShopStatus::State::no_file
               ? " It is not imported until you copy its settings file here."
           : status.feed.paused ? " It is paused, as it was."
                                : "";
  invocation.print_result(JsonObject()
                              .text("shop", moved.shop)
                              .number("offers", status.online)
                              .number("lapsed_pins", moved.lapsed_pins)
                              .number("rematched", moved.rematched),
                          words);
  return Exit::fine;
}

}  // namespace pricefeed::cli
