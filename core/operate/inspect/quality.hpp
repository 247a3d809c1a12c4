#pragma once

#include <string>
#include <vector>

#include "settings/settings.hpp"
#include "store/delivery/incidents.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// How good a shop's feed has been in a period that ends now.
struct FeedQuality {
  std::string shop;
  std::string name;
  FeedState feed;
  std::int64_t online = 0;
  std::vector<Incident> incidents{};
  std::optional<Incident> cause{};  ///< What is wrong now, or else what was wrong last.
  Seconds in_trouble{0};            ///< The part of the period in which an incident was open.
  // The shares are percentages of its present offers, and nothing when none is online.
  std::optional<double> matched{};
  std::optional<double> with_gtin{};
  std::optional<double> with_shipping{};

  bool is_in_trouble() const { return cause && !cause->until; }
};

/// A column of the report, as people read it.
struct QualityColumn {
  std::string_view name;
  std::string_view heading;
  std::string (*text)(const FeedQuality&, Time now);
  double (*badness)(const FeedQuality&);
};

std::span<const QualityColumn> quality_columns();

/// The start of a period, from a duration such as `30d` or from a date. Throws a RequestError.
Time period_start(const std::string& text, const cctz::time_zone& zone, Time now);

/// The quality of that shop, or with an empty id of all. The worst in the column `sort` come first, or last
/// if a minus precedes its name. Throws a RequestError for an unknown column.
std::vector<FeedQuality> feed_qualities(Store& store, const Settings& settings, const std::string& shop,
                                        Time since, Time now, std::string_view sort);

/// A header, and a line for each shop.
std::string quality_csv(const std::vector<FeedQuality>& qualities, Time since, Time now);
/// "97.5", or nothing. Only a whole share is 100.
std::string share_text(std::optional<double> percent);

}  // namespace pricefeed
