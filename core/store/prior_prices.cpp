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

bool asks_the_same(const Version& version, const Offer& offer, Time now) {
  return !version.deleted && !version.is_withheld_at(now) && version.offer.currency == offer.currency &&
         price_at(version.offer, now) == price_at(offer, now);
}

}  // namespace

PriceContext PriceTimeline::context_of(const Offer& offer, std::optional<PriceHold> hold,
                                       const Version* before, std::optional<Time> lingers_until, Time now) {
  const Sale sale = offer.sale.value_or(Sale{});
  const Time last_change = std::max({now, sale.start.value_or(now), sale.end.value_or(now)});
  PriceContext context;
  if (before != nullptr) {
    const bool is_back = before->deleted && store_.records().load(before->previous, earlier_);
    context.is_new_article = has_other_gtin(offer, is_back ? earlier_.offer : before->offer);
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
    if (!goes_on && goes_on.emplace(asks_the_same(version, offer, now))) {
      prior.at_commit = version.prior.at(version.offer, now).value_or(Money{});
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
