#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/terminal.hpp"
#include "inspect/status.hpp"
#include "json/json_writer.hpp"
#include "operate/match_decisions.hpp"
#include "os/log.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

using Verb = MatchOrder::Verb;

Exit decide(Invocation& invocation, Verb verb) {
  MatchOrder order;
  order.verb = verb;
  invocation.parse({{"shop", &order.shop, "The shop", true},
                    {"offer", &order.offer, "The offer's id or GTIN", true},
                    {"product", &order.product, "The product's id", order.verb != Verb::clear},
                    note_argument(order.by.note)});

  const Settings settings = invocation.load_to_write();
  Store store(settings.site.state_dir, Store::Access::write);
  order.by.who = invocation.user;
  order.time = system_now();
  const std::string id = decide_match(store, settings, order).offer;
  const StoredHead head =
      store.records().head(store.feeds().find(order.shop).value().key, id).value_or(StoredHead{});
  print_line(invocation.json ? JsonObject()
                                   .text("shop", order.shop)
                                   .text("id", id)
                                   .text("product_id", head.product)
                                   .text("matched_by", name_of(head.match))
                                   .str()
             : head.product.empty()
                 ? fmt::format("{} {} now has no product.", order.shop, printable(id))
                 : fmt::format("{} {} is now product {}, by {}.", order.shop, printable(id),
                               printable(head.product), name_of(head.match)));
  return Exit::fine;
}

}  // namespace

Exit match_pin_command(Invocation& invocation) {
  return decide(invocation, Verb::pin);
}

Exit match_forbid_command(Invocation& invocation) {
  return decide(invocation, Verb::forbid);
}

Exit match_clear_command(Invocation& invocation) {
  return decide(invocation, Verb::clear);
}

Exit match_export_command(Invocation& invocation) {
  std::string shop;
  invocation.parse({{"shop,--shop", &shop, "Only this shop's"}});

  const Settings settings = invocation.load();
  Store store(settings.site.state_dir, Store::Access::read);
  if (!shop.empty()) {
    require_shop(store, settings, shop);
  }
  export_decisions(store, shop, print);
  return Exit::fine;
}

Exit match_load_command(Invocation& invocation) {
  std::string file;
  invocation.parse(
      {{"file", &file, "With the columns shop, offer, decision and product, as `match export` writes it",
        true}},
      "A line that cannot be taken is named, and the others count. The exit status is then 1.");

  const std::vector<ListRow> rows =
      read_decisions(file);  // As who called, who may be the only one to read it.
  const Settings settings = invocation.load_to_write();
  Store store(settings.site.state_dir, Store::Access::write);
  const Loaded loaded = load_decisions(store, settings, rows, {invocation.user}, system_now());
  for (const std::string& refusal : loaded.refused) {
    log::warn("", refusal);
  }
  if (loaded.lapsed > 0) {
    log::warn("",
              fmt::format("Passed over {}; write pin to renew one.", counted(loaded.lapsed, "lapsed pin")));
  }
  print_line(
      invocation.json
          ? JsonObject().number("loaded", loaded.decisions).list("refused", loaded.refused, json_string).str()
          : fmt::format("Loaded {}{}.", counted(loaded.decisions, "decision"),
                        loaded.refused.empty()
                            ? ""
                            : ", and left out " + counted(std::ssize(loaded.refused), "line")));
  return loaded.refused.empty() ? Exit::fine : Exit::trouble;
}

}  // namespace pricefeed::cli
