#include "store/records/timeline.hpp"

#include <algorithm>
#include <array>

#include "model/thresholds.hpp"
#include "rules/guard/market_policy.hpp"
#include "rules/guard/price_policy.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

Timeline::Timeline(Store& store, const FeedState& shop, Time now, std::optional<RunId> rolls_back_to)
    : Queries(store),
      rollbacks_(store, shop.key, rolls_back_to),
      now_(now),
      expires_at_(shop.expires_at()),
      known_since_(std::max(shop.known_since.value_or(now), shop.history_from)) {}

Timeline& Timeline::open(SpanId newest) {
  unread_ = newest;
  stored_.clear();
  added_.clear();
  const auto is_unseen = [&](const std::optional<StoredSpan>& span) {
    return span && !span->starts_article &&
           ((span->is_ahead && span->since > now_) || (expires_at_ < now_ && span->since >= expires_at_));
  };
  for (dropped_ = 0; is_unseen(stored(dropped_));) {
    ++dropped_;
  }
  return *this;
}

std::optional<StoredSpan> Timeline::stored(std::size_t back) {
  while (stored_.size() <= back && unread_ != 0) {
    StoredSpan span;
    std::string_view currency;
    Rows rows = database_.query("SELECT * FROM spans WHERE span = ?", unread_);
    RecordNumber ahead_for = 0;
    std::optional<Seconds> lowest_age;
    // A span's id is above that of the one before it, so even damage makes no circle.
    if (!rows.next(span.id, span.previous, span.since, span.price, currency, span.rank, span.run, span.lowest,
                   lowest_age, span.knows_prior, span.starts_article, span.is_by_market, ahead_for) ||
        span.previous >= span.id) {
      database_.refuse_as_damaged("a part of an offer's history is gone");
    }
    span.is_ahead = ahead_for != 0;
    span.lowest_until = lowest_age ? span.since - *lowest_age : Time{};
    span.is_undone = rollbacks_.is_undone(span.run);
    span.currency = span.is_undone ? Currency() : Currency(currency);
    span.price = span.is_undone ? Money{} : span.price;
    span.is_by_market = span.is_by_market && !span.is_undone;
    unread_ = span.previous;
    stored_.push_back(span);
  }
  return back < stored_.size() ? std::optional(stored_[back]) : std::nullopt;
}

std::span<const StoredSpan> Timeline::all() {
  stored(SIZE_MAX);
  return stored_;
}

std::optional<StoredSpan> Timeline::seen(std::size_t back) {
  return back < added_.size() ? added_[added_.size() - 1 - back] : stored(dropped_ + back - added_.size());
}

bool Timeline::ends_undone() {
  return stored(0).value_or(StoredSpan{}).is_undone;
}

SpanId Timeline::last_kept() {
  return stored(dropped_).value_or(StoredSpan{}).id;
}

std::optional<Money> Timeline::prior_price(Money price, Time time) {
  for (std::size_t back = 0; const auto span = stored(back); ++back) {
    if (span->price == price && span->since <= time) {
      return span->prior_price();
    }
  }
  return std::nullopt;
}

/// Calls `visit(span, until)` for the online spans in that currency, the newest first, until it returns
/// false.
template <class Visit>
void Timeline::for_each_believed(Currency currency, const Visit& visit) {
  Time until = std::min(now_, expires_at_);
  Time overruled_after = never;
  std::optional<Money> overruled;
  for (std::size_t back = 0; const auto span = seen(back); ++back) {
    if (span->overrules()) {
      overruled_after = span->since - Trial::length;
      overruled = seen(back + 1).value_or(StoredSpan{}).price;
    }
    const bool is_overruled =
        overruled && span->since > overruled_after && is_nearly(span->price, *overruled);
    const bool was_fleeting = span->is_release() && until - span->since < settling_time;
    if (span->is_online() && span->currency == currency && !is_overruled && !was_fleeting &&
        !visit(*span, until)) {
      return;
    }
    until = span->since;
  }
}

std::optional<Money> Timeline::last_published(Currency currency) {
  std::optional<Money> price;
  for_each_believed(currency, [&](const Span& span, Time) { return !(price = span.price); });
  return price;
}

bool Timeline::was_online_lately(Money price, const Terms& terms, bool is_on_trial) {
  const Time earliest = now_ - std::chrono::weeks(6);
  bool is_present_stay = is_on_trial;
  bool was = false;
  for_each_believed(terms.currency, [&](const Span& span, Time until) {
    is_present_stay =
        is_present_stay && is_much_the_same(price, span.price) && span.since > now_ - Trial::length;
    was = until > earliest && !is_present_stay && is_nearly(price, span.price) &&
          span.rank % 2 == terms.rank % 2;
    return until > earliest && !was;
  });
  return was;
}

std::span<const StoredSpan> Timeline::extend(const Placement& offer, RunId run) {
  const Terms& terms = offer.terms;
  const StoredSpan last = seen(0).value_or(StoredSpan{});
  StoredSpan blank;
  blank.run = std::max(rollbacks_.is_undone(run) ? 0 : run, stored(0).value_or(StoredSpan{}).run);
  blank.starts_article = offer.is_new_article && last.id != 0;
  if (expires_at_ < now_) {
    blank.since = expires_at_;
    append(blank);
    blank.starts_article = false;
  }
  // A commit that had to wait goes by a time that may lie before another's.
  const Time start = last.since > now_ && last.since < now_ + std::chrono::hours(1) ? last.since : now_;
  std::array moments{start, terms.sale_start.get(), terms.sale_end.get(), offer.lingers_until.get()};
  std::ranges::sort(moments);
  for (const Time moment : moments) {
    if (moment < start || moment == never) {
      continue;
    }
    StoredSpan span = blank;
    span.since = moment;
    span.is_ahead = moment > start;
    const Prices applying = terms.applying_at(moment);
    if (!offer.is_removed && moment < offer.lingers_until.get() && !any(offer.offline.prices() & applying)) {
      span.price = terms.amount(applying);
      span.currency = terms.currency;
      span.rank = terms.rank;
    }
    const bool is_overruled = any(offer.offline.withheld() & applying) && last.is_online() &&
                              is_nearly(last.price, terms.at(moment));
    const bool is_released = span.is_online() && any(offer.was_offline.implausible() & applying) &&
                             !offer.has_new_version && !any(offer.released);
    span.is_by_market = !span.is_ahead && (is_overruled || is_released);
    append(span);
    blank.starts_article = false;
  }
  return added_;
}

void Timeline::append(StoredSpan span) {
  const auto changes_nothing = [&] {
    const StoredSpan last = seen(0).value_or(StoredSpan{});
    return last.has_price_of(span) && last.rank == span.rank && !last.is_undone && !span.starts_article;
  };
  // What lasted no second leaves no trace if it was a time offline, was written ahead, was a release, or is a
  // price that the other shops overrule. So the order in which the shops of a round commit does not show.
  const StoredSpan last = seen(0).value_or(StoredSpan{});
  if (!changes_nothing() && last.since == span.since &&
      (last.is_ahead || (!last.is_undone && (!last.is_online() || span.overrules() || last.is_release())))) {
    added_.empty() ? void(++dropped_) : added_.pop_back();
    span.starts_article = span.starts_article || last.starts_article;
    span.is_by_market =
        span.is_release() || (span.overrules() && seen(0).value_or(StoredSpan{}).has_price_of(last));
  }
  if (!changes_nothing()) {
    find_prior_price(span);
    added_.push_back(span);
  }
}

void Timeline::find_prior_price(StoredSpan& span) {
  if (!span.is_online() || span.starts_article) {
    return;
  }
  if (const auto last = seen(0); last && last->has_price_of(span)) {
    std::tie(span.lowest, span.lowest_until, span.knows_prior) =
        std::tie(last->lowest, last->lowest_until, last->knows_prior);
    return;
  }
  const Time window = span.since - Span::prior_window;
  span.knows_prior = window >= known_since_;
  const auto consider = [&](Money price, Time until) {
    if (span.lowest.e4 == 0 || price < span.lowest) {
      span.lowest = price;
      span.lowest_until = until;
    }
  };
  Time until = span.since;
  for (std::size_t back = 0; const auto earlier = until > window ? seen(back) : std::nullopt; ++back) {
    if (earlier->is_online() && earlier->currency == span.currency) {
      consider(earlier->price, until);
      // That span has the lowest of all the prices before it, for as long as that one lies within the window.
      if (earlier->lowest_until.get() > window) {
        return consider(earlier->lowest, earlier->lowest_until.get());
      }
    }
    until = earlier->is_first_of_article() ? window : earlier->since;
  }
}

}  // namespace pricefeed
