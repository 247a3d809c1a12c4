#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/terminal.hpp"
#include "inspect/explain.hpp"
#include "inspect/offer_lookup.hpp"
#include "inspect/status.hpp"
#include "json/json_writer.hpp"
#include "operate/blocks.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {

namespace {

/// An offer can be blocked before it is stored, such as a new one in a held feed.
std::string offer_to_block(Store& store, const Settings& settings, const std::string& shop,
                           const std::string& offer) {
  if (offers_named(store, store.feeds().state_of(shop), offer).empty()) {
    if (const auto found = explain(store, settings, {shop, offer}, system_now());
        found.size() == 1 && found.front().record) {
      return found.front().id;
    }
  }
  return offer_named(store, shop, offer);
}

Exit set_block(Invocation& invocation, bool blocks) {
  std::string shop;
  std::string offer;
  std::string note;
  invocation.parse({{"shop", &shop, "The shop", true},
                    {"offer", &offer, "The offer's id or GTIN", true},
                    note_argument(note)});

  const Settings settings = invocation.load_to_write();
  Store store(settings.site.state_dir, Store::Access::write);
  require_shop(store, settings, shop);
  const std::string id =
      blocks ? offer_to_block(store, settings, shop, offer) : offer_named(store, shop, offer);
  const Signature by{invocation.user, note};
  Unblocked undone;
  std::string result;
  if (blocks) {
    result = block(store, shop, id, by, system_now()) ? "is blocked, and offline" : "was blocked already";
  } else {
    undone = unblock(store, shop, id, by, system_now());
    result = undone.was_withheld  ? (undone.was_blocked ? "is unblocked, and its withheld price is released"
                                                        : "has its withheld price released")
             : undone.was_blocked ? "is unblocked"
             : undone.was_suspect ? "is no longer suspect at this price"
                                  : "was neither blocked nor withheld";
  }
  print_line(invocation.json ? JsonObject()
                                   .text("shop", shop)
                                   .text("id", id)
                                   .flag("blocked", blocks)
                                   .flag("released", undone.was_withheld)
                                   .str()
                             : fmt::format("{} {} {}.", shop, printable(id), result));
  return Exit::fine;
}

}  // namespace

Exit block_command(Invocation& invocation) {
  return set_block(invocation, true);
}

Exit unblock_command(Invocation& invocation) {
  return set_block(invocation, false);
}
}  // namespace pricefeed::cli
