#include "cli/command.hpp"
#include "inspect/quality.hpp"

namespace pricefeed::cli {

namespace {

std::string quality_json(const FeedQuality& quality, Time since) {
  const auto share = [](std::optional<double> percent) { return percent ? share_text(percent) : "null"; };
  JsonObject object;
  object.text("shop", quality.shop)
      .text("name", quality.name)
      .time("since", since)
      .number("offers", quality.feed.offers);
  object.time("confirmed_at", quality.feed.confirmed_at).time("changed_at", quality.feed.changed_at);
  object.list("incidents", quality.incidents, [](const Incident& incident) {
    return JsonObject()
        .text("code", incident.code)
        .text("message", incident.message)
        .time("since", incident.since)
        .time("until", incident.until)
        .str();
  });
  object.number("incident_seconds", quality.in_trouble.count())
      .raw("matched_percent", share(quality.matched));
  return object.raw("gtin_percent", share(quality.with_gtin))
      .raw("shipping_percent", share(quality.with_shipping))
      .str();
}

void print_qualities(const std::vector<FeedQuality>& qualities, Time now) {
  const auto share = [](std::optional<double> percent) { return percent ? share_text(percent) + "%" : "-"; };
  Table table(
      {"SHOP", "OFFERS", "CONFIRMED", "CHANGED", "INCIDENTS", "IN TROUBLE", "MATCHED", "GTIN", "SHIPPING"});
  for (const FeedQuality& one : qualities) {
    table.add({{one.shop},
               {grouped(one.feed.offers)},
               {ago(one.feed.confirmed_at, now)},
               {ago(one.feed.changed_at, now)},
               {grouped(std::ssize(one.incidents))},
               {one.incidents.empty() ? "-" : roughly(one.in_trouble)},
               {share(one.matched)},
               {share(one.with_gtin)},
               {share(one.with_shipping)}});
  }
  table.print();
}

void print_incidents(const std::vector<Incident>& incidents, const cctz::time_zone& zone) {
  for (const Incident& incident : incidents) {
    print_line("\n{}  {}, {}", local_text(incident.since, zone), incident.code,
               incident.until ? "for " + roughly(*incident.until - incident.since) : "still open");
    print_wrapped(printable(incident.message, 1000), 4);
  }
}

}  // namespace

Exit report_command(Invocation& invocation) {
  std::string shop;
  std::string period = "30d";
  std::string format;
  invocation.parse(
      {{"shop", &shop, "Only this shop, with a list of its incidents"},
       {"--since", &period, "The start of the period: a duration such as 7d, or a date. The default is 30d."},
       {"--format", &format, "A table unless --json is given", false, {"table", "csv"}}},
      "The shares are of the present offers. Incidents are kept for a year.");
  auto [settings, store] = invocation.open_to_read(shop);
  const Time now = system_now();
  const Time since = period_start(period, settings.site.zone(), now);
  const std::vector<FeedQuality> qualities = feed_qualities(store, settings, shop, since, now);
  if (format == "csv") {
    print(quality_csv(qualities, since, now));
  } else if (invocation.json && format.empty()) {
    for (const FeedQuality& quality : qualities) {
      print_line(quality_json(quality, since));
    }
  } else {
    print_line("Since {}", local_text(since, settings.site.zone()));
    print_qualities(qualities, now);
    print_incidents(shop.empty() ? std::vector<Incident>() : qualities.front().incidents,
                    settings.site.zone());
  }
  return Exit::fine;
}

}  // namespace pricefeed::cli
