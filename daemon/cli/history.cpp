#include "operate/inspect/history.hpp"

#include "cli/command.hpp"
#include "model/offer_columns.hpp"
#include "operate/inspect/offer_lookup.hpp"
#include "operate/inspect/status.hpp"

namespace pricefeed::cli {
namespace {

constexpr Seconds lowest_of = std::chrono::days(30);

std::string change_json(const FieldChange& change) {
  return JsonObject()
      .text("field", change.field)
      .text("before", change.before)
      .text("after", change.after)
      .str();
}

std::string json_of_version(const PastVersion& past) {
  const Version& version = past.version;
  JsonObject object;
  object.number("version", version.number).number("run", past.commit.run).time("time", past.commit.time);
  object.flag("deleted", version.deleted).flag("withheld", any(version.hold.prices()));
  object.raw("offer", version.deleted ? "null" : to_json(stored_cells_of(version.offer)));
  return object.list("changes", past.changes, change_json).str();
}

}  // namespace

Exit history_command(Invocation& invocation) {
  std::string shop;
  std::string named;
  invocation.parse({{"shop", &shop, "The shop", true}, {"offer", &named, "The offer's id or GTIN", true}});

  auto [settings, store] = invocation.open_to_read();
  require_known(store, settings, shop);
  const Transaction snapshot = store.snapshot();
  const std::string id = offer_named(store, shop, named);
  const FeedState feed = store.feeds().find(shop).value();
  const std::vector<PastVersion> history = history_of(store, feed.key, id);
  const Time now = system_now();
  const auto lowest = shop == catalog_id
                          ? std::nullopt
                          : lowest_price(history, seen_prices(store, feed, id, now), now - lowest_of);
  if (invocation.json) {
    JsonObject object;
    object.text("shop", shop).text("id", id).text("lowest_price", lowest ? to_string(lowest->price) : "");
    object.text("currency", lowest ? lowest->currency : "")
        .time("lowest_since", lowest ? lowest->since : now - lowest_of);
    print_line(object.list("versions", history, json_of_version).str());
    return Exit::fine;
  }
  Table table({">VERSION", ">RUN", "TIME", ">PRICE", "CHANGE"});
  const PastVersion* before = nullptr;
  for (const PastVersion& past : history) {
    const Offer offer = as_published(past.version.offer, past.commit.time);
    table.add({{std::to_string(past.version.number)},
               {std::to_string(past.commit.run)},
               {local_text(past.commit.time, settings.site.zone())},
               {offer.price.e4 == 0 ? "" : to_string(offer.price) + " " + offer.currency},
               {what_changed(past, std::exchange(before, &past))}});
  }
  table.print();
  if (lowest) {
    print_line("\nLowest price {}: {} {}",
               lowest->since == now - lowest_of ? "of the last 30 days"
                                                : "since " + local_text(lowest->since, settings.site.zone()) +
                                                      ", before which nothing is kept",
               to_string(lowest->price), lowest->currency);
  } else {
    print_line("\nIt had no price online in the last 30 days.");
  }
  return Exit::fine;
}

}  // namespace pricefeed::cli
