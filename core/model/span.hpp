#pragma once

#include "model/head.hpp"

namespace pricefeed {

/// A time in which customers saw one price of an offer, or none. It lasts until the offer's next span.
struct Span {
  static constexpr Seconds prior_window = std::chrono::days(30);

  Time since{};
  Money price{};  ///< 0 while the offer was offline.
  RunId run = 0;  ///< A rollback that undoes this run makes the span a gap.

  /// The lowest price of the 30 days before this price began, and when that was last online.
  Money lowest{};
  ShortTime lowest_until{};
  Currency currency{};
  std::uint8_t rank = 0;

  bool knows_prior = false;     ///< The shop had been known for those 30 days.
  bool is_ahead = false;        ///< It was written before its time, for a sale or the end of a grace.
  bool starts_article = false;  ///< The spans before it are those of an article with another GTIN.
  bool is_by_market =
      false;  ///< The price before it was withheld after all, or the other shops let it online.

  bool is_online() const { return price.e4 > 0; }
  bool overrules() const { return is_by_market && !is_online(); }
  bool is_release() const { return is_by_market && is_online(); }
  bool has_price_of(const Span& other) const { return price == other.price && currency == other.currency; }
  std::optional<Money> prior_price() const {
    return knows_prior && lowest.e4 > 0 ? std::optional(lowest) : std::nullopt;
  }
};

struct StoredSpan : Span {
  SpanId id = 0;
  SpanId previous = 0;
  bool is_undone = false;  ///< By a rollback. It then reads as a time offline.

  bool is_first_of_article() const { return starts_article && !is_undone; }
};

}  // namespace pricefeed
