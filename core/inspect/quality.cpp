#include "inspect/quality.hpp"

#include <fmt/core.h>

#include "inspect/status.hpp"
#include "mapping/dates.hpp"
#include "model/request_error.hpp"
#include "settings/units.hpp"
#include "text/csv_writer.hpp"

namespace pricefeed {

namespace {

/// Incidents that overlap count once.
Seconds time_in_trouble(const std::vector<Incident>& incidents, Time since, Time now) {
  Seconds total{0};
  for (Time counted_until = since; const Incident& incident : incidents) {
    const Time end = std::max(counted_until, std::min(incident.until.value_or(now), now));
    total += end - std::min(end, std::max(counted_until, incident.since));
    counted_until = end;
  }
  return total;
}

std::optional<double> share_of(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? std::optional(100 * static_cast<double>(part) / static_cast<double>(whole))
                   : std::nullopt;
}

}  // namespace

Time period_start(const std::string& text, const cctz::time_zone& zone, Time now) {
  const auto duration = parse_duration(text);
  const auto start = duration ? std::max(now - *duration, Time{}) : parse_time(text, DayEdge::start, zone);
  if (!start || *start > now) {
    throw RequestError(
        R"("{}" is no start of a period. Give a duration such as 30d, or a past date such as 2027-03-01.)",
        printable(text));
  }
  return *start;
}

std::vector<FeedQuality> feed_qualities(Store& store, const Settings& settings, const std::string& shop,
                                        Time since, Time now) {
  const Transaction snapshot = store.snapshot();
  std::vector<FeedQuality> qualities;
  for (const std::string& id : shop.empty() ? known_shops(store, settings) : std::set{shop}) {
    const FeedState feed = store.feeds().state_of(id);
    if (id == catalog_id || (shop.empty() && !settings.has_settings(id) && feed.offers == 0)) {
      continue;
    }
    const ShopPointer own = settings.find(id);
    FeedQuality& quality = qualities.emplace_back(
        FeedQuality{id, own ? own->name : feed.display_name, feed, Incidents(store).since(feed.key, since)});
    const std::int64_t records = feed.offers + store.records().count_lingering(feed.key);
    quality.in_trouble = time_in_trouble(quality.incidents, since, now);
    quality.matched = share_of(feed.matched, feed.offers);
    quality.with_gtin = share_of(records - feed.gaps.without_gtin, records);
    quality.with_shipping = share_of(records - feed.gaps.without_shipping, records);
  }
  return qualities;
}

std::string share_text(std::optional<double> percent) {
  return percent ? fmt::format("{:.1f}", *percent < 100 ? std::min(*percent, 99.9) : 100.0) : "";
}

std::string quality_csv(const std::vector<FeedQuality>& qualities, Time since, Time now) {
  const auto time = [](std::optional<Time> moment) { return moment ? to_iso(*moment) : ""; };
  std::string csv =
      "shop,name,since,until,offers,confirmed_at,changed_at,incidents,incident_hours,matched_percent,gtin_"
      "percent,shipping_percent\n";
  for (const FeedQuality& one : qualities) {
    csv += fmt::format("{},{},{},{},{},{},{},{},{:.1f},{},{},{}\n", csv_text(one.shop),
                       one.name.empty() ? "" : csv_text(one.name), time(since), time(now), one.feed.offers,
                       time(one.feed.confirmed_at), time(one.feed.changed_at), one.incidents.size(),
                       static_cast<double>(one.in_trouble.count()) / 3600, share_text(one.matched),
                       share_text(one.with_gtin), share_text(one.with_shipping));
  }
  return csv;
}

}  // namespace pricefeed
