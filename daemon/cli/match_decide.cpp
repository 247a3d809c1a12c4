#include "cli/command.hpp"
#include "import/catalog/rematching.hpp"
#include "operate/actions/product_decisions.hpp"
#include "operate/inspect/status.hpp"
#include "operate/inspect/suspects.hpp"
#include "store/records/published.hpp"

namespace pricefeed::cli {

namespace {

using Verb = MatchOrder::Verb;

void print_match(Workspace& workspace, const std::string& shop, const std::string& id,
                 const Invocation& invocation) {
  const FeedState feed = workspace.store.feeds().state_of(shop);
  const Head head = workspace.store.records().head(feed.key, id).value_or(Head{});
  JsonObject object;
  object.text("shop", shop)
      .text("id", id)
      .text("product_id", head.product)
      .text("matched_by", name_of(head.match));
  invocation.print_result(object, head.product.empty()
                                      ? fmt::format("{} {} now has no product.", shop, printable(id))
                                      : fmt::format("{} {} is now product {}, by {}.", shop, printable(id),
                                                    printable(head.product), name_of(head.match)));
  if (const auto suspect =
          invocation.json ? std::nullopt : suspect_of(workspace.store, feed, id, system_now());
      suspect && suspect->is_withheld) {
    print_line("Its price is withheld. {}", suspect->in_words());
  }
}

void decide_for_gtin(Workspace& workspace, MatchOrder order, const Invocation& invocation) {
  if (order.shop != "*") {
    require_shop(workspace.store, workspace.settings, order.shop);
    order.offer = gtin_of_offer(workspace.store, order.shop, order.offer);
  }
  const std::string gtin = decide_gtin(workspace.store, order);
  Growth growth;
  grow_from_gtins(workspace.store, workspace.settings.site, growth, system_now, {});
  const bool pins = order.verb == Verb::pin;
  invocation.print_result(
      JsonObject().text("gtin", gtin).text("product_id", pins ? order.product : ""),
      pins ? fmt::format("Every offer with the GTIN {} is now product {}.", gtin, printable(order.product))
           : fmt::format("The GTIN {} is no longer pinned.", gtin));
}

/// The offer, brand or category that a command line names.
struct IgnoreArguments {
  std::string brand;
  std::string category;

  std::optional<Ignore> among(const MatchOrder& order) const {
    if (std::ranges::count(std::array{order.offer, brand, category}, "") != 2) {
      throw RequestError("Name one of these: an offer, a --brand or a --category.");
    }
    return order.offer.empty()
               ? std::optional(Ignore{brand.empty() ? Ignore::Scope::category : Ignore::Scope::brand,
                                      brand + category, order.by, order.time})
               : std::nullopt;
  }
};

/// How many of the shop's unmatched offers are out of the review.
std::int64_t count_ignored(Store& store, FeedKey feed) {
  const Transaction snapshot = store.snapshot();
  std::int64_t count = 0;
  store.records().for_each_head(feed, [&](const Head& head) {
    if (head.digest && head.product.empty() &&
        Ignores(store).covers(feed, store.records().live(feed, head.id).value())) {
      ++count;
    }
  });
  return count;
}

void set_ignored(Workspace& workspace, const std::string& shop, const Ignore& ignore, bool is_ignored,
                 const Invocation& invocation) {
  std::string value = ignore.value;
  {
    DecisionBatch batch(workspace.store, workspace.settings, shop, ignore.time);
    const Override entry = batch.set_ignored(ignore, is_ignored);
    value = entry.offer.empty() ? value : entry.offer;
    batch.commit();
  }
  const bool is_offer = ignore.scope == Ignore::Scope::offer;
  const auto count =
      is_offer ? std::nullopt
               : std::optional(count_ignored(workspace.store, workspace.store.feeds().state_of(shop).key));
  const std::string in_all =
      count ? fmt::format(" In all, it leaves out {} of that shop.", counted(*count, "unmatched offer")) : "";
  JsonObject object;
  object.text("shop", shop).text(is_offer ? "id" : name_of(ignore.scope), value);
  invocation.print_result(object.flag("ignored", is_ignored).number("offers_ignored", count),
                          fmt::format("The {} \"{}\" of {} is {} the review.{}", name_of(ignore.scope),
                                      printable(value), shop, is_ignored ? "out of" : "back in", in_all));
}

Exit decide(Invocation& invocation, Verb verb) {
  MatchOrder order;
  order.verb = verb;
  bool for_gtin = false;
  IgnoreArguments ignored;
  std::vector<Argument> arguments{{"shop", &order.shop, "The shop", true},
                                  {"offer", &order.offer, "The offer's id or GTIN", verb != Verb::clear},
                                  {"product", &order.product, "The product's id", verb != Verb::clear},
                                  invocation.note_argument()};
  if (verb != Verb::forbid) {
    arguments.push_back(
        {"--gtin", &for_gtin,
         "For every offer with that GTIN, present and future. With '*' for the shop, name the GTIN itself."});
  }
  if (verb == Verb::clear) {
    arguments.push_back({"--brand", &ignored.brand, "Bring an ignored brand back into the review"});
    arguments.push_back({"--category", &ignored.category, "Bring an ignored category back"});
  }
  invocation.parse(arguments);
  Workspace workspace = invocation.open_to_write();
  order.by = invocation.by;
  order.time = system_now();
  if (const auto ignore = ignored.among(order)) {
    set_ignored(workspace, order.shop, *ignore, false, invocation);
  } else if (for_gtin || order.shop == "*") {
    decide_for_gtin(workspace, order, invocation);
  } else {
    print_match(workspace, order.shop, decide_match(workspace.store, workspace.settings, order).offer,
                invocation);
  }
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

Exit match_ignore_command(Invocation& invocation) {
  MatchOrder order;
  IgnoreArguments ignored;
  invocation.parse(
      {{"shop", &order.shop, "The shop", true},
       {"offer", &order.offer, "The offer's id or GTIN"},
       {"--brand", &ignored.brand, "All the shop's offers of this brand, present and future"},
       {"--category", &ignored.category, "All in this category of the shop's, or under it"},
       invocation.note_argument()},
      "The offers stay online, and can still be matched. `match clear` brings them back into the review.");
  Workspace workspace = invocation.open_to_write();
  order.by = invocation.by;
  order.time = system_now();
  set_ignored(workspace, order.shop,
              ignored.among(order).value_or(Ignore{Ignore::Scope::offer, order.offer, order.by, order.time}),
              true, invocation);
  return Exit::fine;
}

Exit match_create_command(Invocation& invocation) {
  MatchOrder order;
  Offer wanted;
  invocation.parse(
      {{"shop", &order.shop, "The shop", true},
       {"offer", &order.offer, "The offer's id or GTIN", true},
       {"--title", &wanted.title, "The product's title; else the offer's"},
       {"--brand", &wanted.brand, "Its brand; else the offer's"},
       {"--category", &wanted.category, "Its category; else the offer's"},
       invocation.note_argument()},
      "Other offers find the product by the offer's GTIN, or else by its brand and part number.");
  Workspace workspace = invocation.open_to_write();
  order.by = invocation.by;
  order.time = system_now();
  const Offer product = create_product(workspace.store, workspace.settings, order, wanted);
  const std::string id = offer_named(workspace.store, order.shop, order.offer);
  if (!invocation.json) {
    print_line("Made the product {}, \"{}\".", product.id, printable(product.title));
  }
  print_match(workspace, order.shop, id, invocation);
  Published(workspace.store).for_each_of_product(product.id, [&](const PublishedOffer& row) {
    if (!invocation.json && (row.shop != order.shop || row.offer.id != id)) {
      print_line("So is {} {}, \"{}\", by the same code.", row.shop, printable(row.offer.id),
                 printable(row.offer.title));
    }
  });
  return Exit::fine;
}

}  // namespace pricefeed::cli
