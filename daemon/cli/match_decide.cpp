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

/// `match pin`, `match forbid` and `match clear`.
class DecideCommand final : public Command {
 public:
  DecideCommand(Verb verb, std::string summary) : summary_(std::move(summary)) { order_.verb = verb; }

  Usage usage() override {
    return {fmt::format("match {}", name_of(order_.verb)),
            summary_,
            {{"shop", &order_.shop, "The shop", true},
             {"offer", &order_.offer, "The offer's id or GTIN", true},
             {"product", &order_.product, "The product's id", order_.verb != Verb::clear},
             note_argument(order_.by.note)}};
  }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load_to_write();
    Store store(settings.site.state_dir, Store::Access::write);
    order_.by.who = invocation.user;
    order_.time = system_now();
    const std::string id = decide_match(store, settings, order_).offer;
    const StoredHead head =
        store.records().head(store.feeds().find(order_.shop).value().key, id).value_or(StoredHead{});
    print_line(invocation.json ? JsonObject()
                                     .text("shop", order_.shop)
                                     .text("id", id)
                                     .text("product_id", head.product)
                                     .text("matched_by", name_of(head.match))
                                     .str()
               : head.product.empty()
                   ? fmt::format("{} {} now has no product.", order_.shop, printable(id))
                   : fmt::format("{} {} is now product {}, by {}.", order_.shop, printable(id),
                                 printable(head.product), name_of(head.match)));
    return Exit::fine;
  }

 private:
  std::string summary_;
  MatchOrder order_;
};

class ExportDecisionsCommand final : public Command {
 public:
  Usage usage() override {
    return {"match export",
            "Print the pins and forbidden matches as CSV",
            {{"shop,--shop", &shop_, "Only this shop's"}}};
  }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load();
    Store store(settings.site.state_dir, Store::Access::read);
    if (!shop_.empty()) {
      require_shop(store, settings, shop_);
    }
    export_decisions(store, shop_, print);
    return Exit::fine;
  }

 private:
  std::string shop_;
};

class LoadCommand final : public Command {
 public:
  Usage usage() override {
    return {"match load",
            "Take decisions from a CSV file",
            {{"file", &file_,
              "With the columns shop, offer, decision and product, as `match export` writes it", true}},
            "A line that cannot be taken is named, and the others count. The exit status is then 1."};
  }

  Exit run(const Invocation& invocation) override {
    const std::vector<ListRow> rows =
        read_decisions(file_);  // As who called, who may be the only one to read it.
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
    print_line(invocation.json
                   ? JsonObject()
                         .number("loaded", loaded.decisions)
                         .list("refused", loaded.refused, json_string)
                         .str()
                   : fmt::format("Loaded {}{}.", counted(loaded.decisions, "decision"),
                                 loaded.refused.empty()
                                     ? ""
                                     : ", and left out " + counted(std::ssize(loaded.refused), "line")));
    return loaded.refused.empty() ? Exit::fine : Exit::trouble;
  }

 private:
  std::string file_;
};

}  // namespace

std::unique_ptr<Command> match_pin_command() {
  return std::make_unique<DecideCommand>(Verb::pin, "Say that an offer is a product, whatever its codes say");
}

std::unique_ptr<Command> match_forbid_command() {
  return std::make_unique<DecideCommand>(Verb::forbid, "Say that an offer is not a product");
}

std::unique_ptr<Command> match_clear_command() {
  return std::make_unique<DecideCommand>(Verb::clear, "Take back what was decided about an offer");
}

std::unique_ptr<Command> match_export_command() {
  return std::make_unique<ExportDecisionsCommand>();
}

std::unique_ptr<Command> match_load_command() {
  return std::make_unique<LoadCommand>();
}

}  // namespace pricefeed::cli
