#include "cli/command.hpp"
#include "operate/actions/blocks.hpp"
#include "operate/actions/shop_overrides.hpp"
#include "operate/inspect/explain.hpp"
#include "operate/inspect/offer_lookup.hpp"
#include "operate/inspect/status.hpp"

// The commands by which an operator steps in without an import: block, pause, waive and snooze.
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
  invocation.parse({{"shop", &shop, "The shop", true},
                    {"offer", &offer, "The offer's id or GTIN", true},
                    invocation.note_argument()});

  auto [settings, store] = invocation.open_to_write();
  require_shop(store, settings, shop);
  const std::string id =
      blocks ? offer_to_block(store, settings, shop, offer) : offer_named(store, shop, offer);
  Unblocked undone;
  std::string result;
  if (blocks) {
    result = block(store, shop, id, invocation.by, system_now()) ? "is blocked, and offline"
                                                                 : "was blocked already";
  } else {
    undone = unblock(store, shop, id, invocation.by, system_now());
    result = undone.was_withheld  ? (undone.was_blocked ? "is unblocked, and its withheld price is released"
                                                        : "has its withheld price released")
             : undone.was_blocked ? "is unblocked"
             : undone.was_suspect ? "is no longer suspect at this price"
                                  : "was neither blocked nor withheld";
  }
  invocation.print_result(JsonObject()
                              .text("shop", shop)
                              .text("id", id)
                              .flag("blocked", blocks)
                              .flag("released", undone.was_withheld),
                          fmt::format("{} {} {}.", shop, printable(id), result));
  return Exit::fine;
}

Exit set_pause(Invocation& invocation, bool pause) {
  std::vector<std::string> shops;
  invocation.parse({{"shop", &shops, "The shops, or `catalog`", true}, invocation.note_argument()});

  auto [settings, store] = invocation.open_to_write();
  for (const std::string& shop : shops) {
    require_known(store, settings, shop);
  }
  for (const std::string& shop : shops) {
    const bool changed = set_paused(store, shop, pause, invocation.by, system_now());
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

Exit block_command(Invocation& invocation) {
  return set_block(invocation, true);
}

Exit unblock_command(Invocation& invocation) {
  return set_block(invocation, false);
}

Exit pause_command(Invocation& invocation) {
  return set_pause(invocation, true);
}

Exit resume_command(Invocation& invocation) {
  return set_pause(invocation, false);
}

Exit waive_command(Invocation& invocation) {
  std::vector<std::string> shops;
  std::vector<std::string> reasons;
  std::string end;
  bool all = false;
  invocation.parse(
      {{"shop", &shops, "The shops, or `catalog`"},
       {"--all", &all, "Every shop that has a file, but not the catalogue"},
       {"--reason", &reasons, "The guard, or several with commas", true},
       {"--until", &end,
        "A time such as 2027-11-30 or \"2027-11-30 09:00\", or a duration such as 3d; `now` ends a waiver",
        true},
       invocation.note_argument()},
      "A smaller range needs size_shrunk,offers_removed; deep discounts need price_jump.");

  if (all != shops.empty()) {
    throw RequestError("Name the shops, or give --all.");
  }
  const Settings settings = invocation.load_to_write();
  for (const std::string& shop : all ? settings.ids() : std::set<std::string>()) {
    if (shop != catalog_id) {
      shops.push_back(shop);
    }
  }
  const Time now = system_now();
  const Time until = time_to_come(end, now, settings.site.zone());
  const std::vector<Code> codes = guards_named(reasons);
  Store store(settings.site.state_dir, Store::Access::write);
  for (const std::string& shop : shops) {
    require_known(store, settings, shop);
  }
  for (const std::string& shop : shops) {
    waive(store, shop, codes, until, invocation.by, now);
    JsonObject object;
    object.text("shop", shop).list("reasons", codes, [](Code code) { return json_string(name_of(code)); });
    const std::string names = joined(reasons, ",", std::identity());
    invocation.print_result(object.time("until", until),
                            until == now ? fmt::format("{} can be held for {} again.", shop, names)
                                         : fmt::format("{} is not held for {} until {}.", shop, names,
                                                       local_text(until, settings.site.zone())));
  }
  return Exit::fine;
}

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
  snooze(store, shop, until, invocation.by, now);
  invocation.print_result(
      JsonObject().text("shop", shop).time("snoozed_until", until),
      until == now ? fmt::format("{} alerts again.", shop)
                   : fmt::format("{} is quiet until {}.", shop, local_text(until, settings.site.zone())));
  return Exit::fine;
}

}  // namespace pricefeed::cli
