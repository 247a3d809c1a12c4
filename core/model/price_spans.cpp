#include "model/price_spans.hpp"

#include <algorithm>
#include <tuple>

namespace pricefeed {

int rank_of(const Offer& offer) {
  return (is_sold_out(offer) ? 2 : 0) + (offer.condition.empty() || offer.condition == "new" ? 0 : 1);
}

void append_spans(std::vector<PriceSpan>& spans, const Version& version, Time since, Time until,
                  std::span<const Outage> outages) {
  until = std::max(since, until);
  const bool is_momentary = since == until;
  const auto is_online_at = [&](Time time) {
    const auto covers = [&](const Outage& outage) {
      return outage.since <= time && (time < outage.until || (is_momentary && time == outage.until));
    };
    return !version.deleted && !version.is_withheld_at(time) && std::ranges::none_of(outages, covers);
  };
  const Sale sale = version.offer.sale.value_or(Sale{});
  const MarketHold hold = version.market_hold.value_or(MarketHold{});
  do {
    Time start = since;
    const auto consider = [&](Time moment) { start = moment < until ? std::max(start, moment) : start; };
    for (const Time moment :
         {sale.start.value_or(never), sale.end.value_or(never), hold.since, hold.lifted_at.value_or(never)}) {
      consider(moment);
    }
    for (const Outage& outage : outages) {
      consider(outage.since);
      consider(outage.until);
    }
    spans.push_back({start, until, is_online_at(start) ? price_at(version.offer, start) : Money{},
                     version.offer.currency, rank_of(version.offer)});
    until = start;
  } while (until > since);
}

void add_to_days(std::vector<DaySpan>& days, const PriceSpan& span) {
  const auto day_of = [](Time time) {
    return std::int64_t{std::chrono::floor<std::chrono::days>(time).time_since_epoch().count()};
  };
  DaySpan next{day_of(span.since), day_of(std::max(span.since, span.until - Seconds(1))), span.price,
               span.currency, span.rank};
  const auto merit = [](const DaySpan& one) { return std::tie(one.rank, one.price); };
  if (!days.empty() && days.back().currency == next.currency && days.back().last == next.first) {
    if (DaySpan& last = days.back(); merit(last) <= merit(next)) {
      ++next.first;
    } else if (--last.last < last.first) {
      days.pop_back();
    }
  }
  if (next.first > next.last) {
    return;
  }
  if (!days.empty() && days.back().currency == next.currency && merit(days.back()) == merit(next) &&
      days.back().last + 1 == next.first) {
    days.back().last = next.last;
  } else {
    days.push_back(std::move(next));
  }
}

}  // namespace pricefeed
