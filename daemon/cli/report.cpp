#include "cli/command.hpp"
#include "operate/inspect/quality.hpp"

namespace pricefeed::cli {

namespace {

std::string quality_json(const FeedQuality& quality, Time since) {
  const auto share = [](std::optional<double> percent) { return percent ? share_text(percent) : "null"; };
  JsonObject object;
  object.text("shop", quality.shop)
      .text("name", quality.name)
      .time("since", since)
      .number("offers", quality.online);
  object.text("cause", quality.cause ? quality.cause->code : "")
      .time("cause_ended_at", quality.cause ? quality.cause->until : std::nullopt);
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
  std::vector<std::string> headings;
  std::ranges::transform(quality_columns(), std::back_inserter(headings), ascii_upper,
                         &QualityColumn::heading);
  Table table({headings.begin(), headings.end()});
  for (const FeedQuality& one : qualities) {
    std::vector<Table::Cell> row;
    for (const QualityColumn& column : quality_columns()) {
      row.push_back({column.text(one, now)});
    }
    table.add(std::move(row));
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
  std::string sort = "cause";
  invocation.parse(
      {{"shop", &shop, "Only this shop, with a list of its incidents"},
       {"--since", &period, "The start of the period: a duration such as 7d, or a date. The default is 30d."},
       {"--sort", &sort,
        "A column such as matched. The worst shop comes first, and with --sort=-matched last."},
       {"--format", &format, "A table unless --json is given", false, {"table", "csv"}}},
      "The shares are of the present offers. Incidents are kept for a year.");
  auto [settings, store] = invocation.open_to_read(shop);
  const Time now = system_now();
  const Time since = period_start(period, settings.site.zone(), now);
  const std::vector<FeedQuality> qualities = feed_qualities(store, settings, shop, since, now, sort);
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
