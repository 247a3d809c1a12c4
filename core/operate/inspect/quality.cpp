#include "operate/inspect/quality.hpp"

#include <fmt/core.h>

#include "base/text/csv_writer.hpp"
#include "base/text/wording.hpp"
#include "feed/mapping/dates.hpp"
#include "model/request_error.hpp"
#include "operate/inspect/status.hpp"
#include "settings/units.hpp"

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

/// The daemon's alerts open some incidents, so without it those are known only from the shop's status.
std::optional<Incident> cause_of(const ShopStatus& status, const std::vector<Incident>& incidents, Time now) {
  // The oldest that is open, or else the last to have ended.
  const auto last =
      std::ranges::max_element(incidents.rbegin(), incidents.rend(), {}, [](const Incident& one) {
        return std::pair(one.until.value_or(never), one.until ? Seconds(0) : -one.since.time_since_epoch());
      });
  if (const auto troubles = troubles_of(status, now);
      !troubles.empty() && (incidents.empty() || last->until)) {
    return Incident{std::string(name_of(troubles.front().code)), troubles.front().what, now, std::nullopt};
  }
  return !incidents.empty() ? std::optional(*last) : std::nullopt;
}

double age_rank(std::optional<Time> time) {
  return -static_cast<double>(time.value_or(Time{}).time_since_epoch().count());
}

template <std::optional<double> FeedQuality::*share>
constexpr QualityColumn share_column(std::string_view name, std::string_view heading) {
  return {name, heading,
          [](const FeedQuality& one, Time) { return one.*share ? share_text(one.*share) + "%" : "-"; },
          [](const FeedQuality& one) { return -(one.*share).value_or(-1); }};
}

// A shop that is in trouble now is worse than any that was, and the more so the more offers it has.
constexpr auto quality_table = std::to_array<QualityColumn>({
    {"shop", "Shop", [](const FeedQuality& one, Time) { return one.shop; },
     [](const FeedQuality&) { return 0.0; }},
    {"cause", "Cause",
     [](const FeedQuality& one, Time) {
       return one.cause ? one.cause->code + (one.cause->until ? ", over" : "") : "-";
     },
     [](const FeedQuality& one) {
       return one.is_in_trouble() ? 1e12 + static_cast<double>(one.feed.offers)
              : one.cause         ? 1 + static_cast<double>(one.in_trouble.count())
                                  : 0;
     }},
    {"offers", "Online", [](const FeedQuality& one, Time) { return grouped(one.online); },
     [](const FeedQuality& one) { return -static_cast<double>(one.online); }},
    {"confirmed", "Confirmed",
     [](const FeedQuality& one, Time now) { return ago(one.feed.confirmed_at, now); },
     [](const FeedQuality& one) { return age_rank(one.feed.confirmed_at); }},
    {"changed", "Changed", [](const FeedQuality& one, Time now) { return ago(one.feed.changed_at, now); },
     [](const FeedQuality& one) { return age_rank(one.feed.changed_at); }},
    {"incidents", "Incidents",
     [](const FeedQuality& one, Time) { return grouped(std::ssize(one.incidents)); },
     [](const FeedQuality& one) { return static_cast<double>(one.incidents.size()); }},
    {"trouble", "In trouble",
     [](const FeedQuality& one, Time) { return one.incidents.empty() ? "-" : roughly(one.in_trouble); },
     [](const FeedQuality& one) { return static_cast<double>(one.in_trouble.count()); }},
    share_column<&FeedQuality::matched>("matched", "Matched"),
    share_column<&FeedQuality::with_gtin>("gtin", "GTIN"),
    share_column<&FeedQuality::with_shipping>("shipping", "Shipping"),
});

}  // namespace

std::span<const QualityColumn> quality_columns() {
  return quality_table;
}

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
                                        Time since, Time now, std::string_view sort) {
  const bool is_reversed = sort.starts_with('-');
  const auto* column =
      std::ranges::find(quality_table, sort.substr(is_reversed ? 1 : 0), &QualityColumn::name);
  if (column == quality_table.end()) {
    throw RequestError(
        "The report has no column \"{}\". It has {}.", printable(sort),
        joined(quality_table, ", ", [](const QualityColumn& one) { return std::string(one.name); }));
  }
  const Transaction snapshot = store.snapshot();
  std::vector<FeedQuality> qualities;
  for (const ShopStatus& status :
       shop.empty() ? statuses(store, settings, now) : std::vector{status_of(store, settings, shop, now)}) {
    const FeedState& feed = status.feed;
    if (status.shop == catalog_id) {
      continue;
    }
    FeedQuality& quality = qualities.emplace_back(
        FeedQuality{status.shop, settings.find(status.shop) ? status.name : feed.display_name, feed,
                    status.online, Incidents(store).since(feed.key, since)});
    quality.cause = cause_of(status, quality.incidents, now);
    quality.in_trouble = time_in_trouble(quality.incidents, since, now);
    if (const std::int64_t records = feed.offers + store.records().count_lingering(feed.key);
        status.online > 0) {
      quality.matched = share_of(feed.matched, feed.offers);
      quality.with_gtin = share_of(records - feed.gaps.without_gtin, records);
      quality.with_shipping = share_of(records - feed.gaps.without_shipping, records);
    }
  }
  std::ranges::stable_sort(qualities, std::greater(), column->badness);
  is_reversed ? void(std::ranges::reverse(qualities)) : void();
  return qualities;
}

std::string share_text(std::optional<double> percent) {
  return percent ? fmt::format("{:.1f}", *percent < 100 ? std::min(*percent, 99.9) : 100.0) : "";
}

std::string quality_csv(const std::vector<FeedQuality>& qualities, Time since, Time now) {
  const auto time = [](std::optional<Time> moment) { return moment ? to_iso(*moment) : ""; };
  std::string csv =
      "shop,name,since,until,offers,confirmed_at,changed_at,incidents,incident_hours,matched_percent,gtin_"
      "percent,shipping_percent,cause,cause_ended_at\n";
  for (const FeedQuality& one : qualities) {
    csv += fmt::format("{},{},{},{},{},{},{},{},{:.1f},{},{},{},{},{}\n", csv_text(one.shop),
                       one.name.empty() ? "" : csv_text(one.name), time(since), time(now), one.online,
                       time(one.feed.confirmed_at), time(one.feed.changed_at), one.incidents.size(),
                       static_cast<double>(one.in_trouble.count()) / 3600, share_text(one.matched),
                       share_text(one.with_gtin), share_text(one.with_shipping),
                       one.cause ? one.cause->code : "", time(one.cause ? one.cause->until : std::nullopt));
  }
  return csv;
}

}  // namespace pricefeed
