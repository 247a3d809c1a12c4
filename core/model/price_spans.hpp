#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/version.hpp"

namespace pricefeed {

// Which prices customers could see, and when. The view `private_price_spans` says the same in SQL.

/// A time in which an offer was offline whatever its version: it was blocked, its shop had expired, or its
/// grace was over.
struct Outage {
  Time since;
  Time until = never;
};

/// A time in which an offer had one price. The price is 0 while it was not online.
struct PriceSpan {
  Time since;
  Time until;  ///< It equals `since` for a price that was replaced within its second.
  Money price;
  std::string currency;
  int rank = 0;
};

/// Offers of a lower rank make a product's lowest price before those of a higher one: new before used, and
/// any that is available before any that is sold out.
int rank_of(const Offer& offer);

/// The spans of a version that was current from `since` to `until`, the latest first.
void append_spans(std::vector<PriceSpan>& spans, const Version& version, Time since, Time until,
                  std::span<const Outage> outages);

/// Days on which an offer had the same lowest price. They are counted from 1970, in UTC.
struct DaySpan {
  std::int64_t first = 0;
  std::int64_t last = 0;
  Money price;
  std::string currency;
  int rank = 0;
};

/// Adds a span that follows all those in `days`. Of several prices on one day, only the best is kept.
void add_to_days(std::vector<DaySpan>& days, const PriceSpan& span);

}  // namespace pricefeed
