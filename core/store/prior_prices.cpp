#include <algorithm>

#include "model/gtin.hpp"
#include "store/price_timeline.hpp"
#include "store/store.hpp"

namespace pricefeed {

// The part of PriceTimeline that works out prior prices.

namespace {

constexpr Seconds prior_window = std::chrono::days(30);

/// The span with the lowest price in the 30 days before that moment; of several, the last. The spans come the
/// latest first.
const PriceSpan* lowest_before(Time moment, const std::vector<PriceSpan>& spans,
                               const std::string& currency) {
  const PriceSpan* lowest = nullptr;
  for (const PriceSpan& span : spans) {
    const bool is_within =
        span.until > moment - prior_window && (span.since < moment || span.until <= moment);
    if (is_within && span.price.e4 > 0 && span.currency == currency &&
        (lowest == nullptr || span.price < lowest->price)) {
      lowest = &span;
    }
  }
  return lowest;
}

bool has_other_gtin(const Offer& one, const Offer& other) {
  const auto first = one.gtin != other.gtin ? Gtin::parse(one.gtin) : std::nullopt;
  const auto second = first ? Gtin::parse(other.gtin) : std::nullopt;
  return second && first->number() != second->number();
}

/// The prior price that a version hands on, if its last price is the offer's first.
std::optional<Money> handed_on(const Version& version, std::span<const PriceSpan> spans, const Offer& offer,
                               Time now) {
  // The gap of a rollback comes first, and has no currency.
  const auto last = std::ranges::find(spans, version.offer.currency, &PriceSpan::currency);
  const Time end = last != spans.end() ? std::max(last->since, last->until - Seconds(1)) : now;
  const bool asks_the_same = !version.deleted && !version.is_withheld_at(end) &&
                             version.offer.currency == offer.currency &&
                             price_at(version.offer, end) == price_at(offer, now);
  return asks_the_same ? std::optional(version.prior.at(version.offer, end).value_or(Money{})) : std::nullopt;
}

}  // namespace

PriceContext PriceTimeline::context_of(const Offer& offer, std::optional<PriceHold> hold,
                                       const Version* before, std::optional<Time> lingers_until, Time now) {
  const Sale sale = offer.sale.value_or(Sale{});
  const Time last_change = std::max({now, sale.start.value_or(now), sale.end.value_or(now)});
  PriceContext context;
  if (before != nullptr) {
    // The last GTIN that it had may be some versions back.
    const Version* known = before;
    while (known->offer.gtin.empty() && !offer.gtin.empty() && known->id > before->article_since &&
           store_.records().load(known->previous, earlier_)) {
      known = &earlier_;
    }
    context.is_new_article = has_other_gtin(offer, known->offer);
  } else if (last_change == now) {
    return context;
  }

  std::vector<PriceSpan> spans;
  if (last_change > now) {
    append_spans(spans, {.hold = hold, .offer = offer}, now, never, {});
  }
  PriorPrices& prior = context.prior;
  std::optional<bool> goes_on;  // Whether the price is that of the last version.
  const auto gather = [&](const Version& version, Time since, std::span<const PriceSpan> more) {
    if (version.id < before->article_since) {
      return false;
    }
    if (!goes_on) {
      const auto inherited = handed_on(version, more, offer, now);
      goes_on = inherited.has_value();
      prior.at_commit = inherited.value_or(Money{});
    }
    spans.insert(spans.end(), more.begin(), more.end());
    // The lowest price before that version is the lowest of all the earlier ones, for as long as it lies
    // within the window.
    if (const auto seen = version.prior.last_seen;
        seen > last_change - prior_window && version.offer.currency == offer.currency) {
      spans.push_back({*seen, *seen, version.prior.at_commit, offer.currency});
      return false;
    }
    return since > now - prior_window && (!*goes_on || last_change > now);
  };
  if (before != nullptr && !context.is_new_article) {
    const std::vector<Outage> outages =
        outages_of(offer.id, std::min(lingers_until.value_or(never), expires_at_));
    if (!walk_back(*before, false, now, outages, std::ref(gather))) {
      spans.clear();
    }  // A price that was pruned may have been the lowest.
  }

  const auto prior_to = [&](std::optional<Time> moment) {
    const PriceSpan* lowest = moment > now ? lowest_before(*moment, spans, offer.currency) : nullptr;
    return moment > now ? std::optional(lowest != nullptr ? lowest->price : Money{}) : std::nullopt;
  };
  prior.in_sale = prior_to(sale.start);
  prior.after_sale = prior_to(sale.end);
  if (const PriceSpan* lowest = goes_on == false ? lowest_before(now, spans, offer.currency) : nullptr) {
    prior.at_commit = lowest->price;
    prior.last_seen = lowest->until;
  }
  return context;
}

}  // namespace pricefeed
