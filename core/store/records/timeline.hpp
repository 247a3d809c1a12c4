#pragma once

#include <optional>
#include <span>
#include <vector>

#include "store/feeds/feeds.hpp"
#include "store/queries.hpp"
#include "store/records/rollbacks.hpp"

namespace pricefeed {

/// What customers saw of one of a shop's offers, and what they will see once it is placed. It reads the
/// offer's spans from the newest back, only as far as a question needs.
class Timeline : Queries {
 public:
  /// With `rolls_back_to`, it takes that rollback as made already.
  Timeline(Store& store, const FeedState& shop, Time now, std::optional<RunId> rolls_back_to = {});

  /// Turns to the offer with that newest span.
  Timeline& open(SpanId newest);

  const Rollbacks& rollbacks() const { return rollbacks_; }

  /// All its stored spans, the newest first. They include those that lie ahead, or past the shop's expiry.
  std::span<const StoredSpan> all();

  /// The spans that customers have seen, counted from the newest. Nothing past the oldest.
  std::optional<StoredSpan> seen(std::size_t back);

  /// The prior price of the last span at that price which had begun by then.
  std::optional<Money> prior_price(Money price, Time time);

  // The next two pass over a price that the other shops' prices overruled within a day.
  std::optional<Money> last_published(Currency currency);

  /// Whether the offer was online at nearly that price within the last six weeks, in the currency and
  /// condition of `terms`. With `is_on_trial`, its present stay near that price counts only once it has
  /// lasted a day.
  bool was_online_lately(Money price, const Terms& terms, bool is_on_trial = false);

  /// Works out the spans that the placed offer gets from now on. They take the place of those that no one has
  /// seen. `run` is the one that the offer's version is from.
  std::span<const StoredSpan> extend(const Placement& offer, RunId run);

  /// The newest stored span that stays; 0 if there is none.
  SpanId last_kept();

  /// Whether the newest span is from a run that is rolled back.
  bool ends_undone();

 private:
  std::optional<StoredSpan> stored(std::size_t back);
  template <class Visit>
  void for_each_believed(Currency currency, const Visit& visit);
  void append(StoredSpan span);
  void find_prior_price(StoredSpan& span);

  Rollbacks rollbacks_;
  Time now_;
  Time expires_at_;
  Time known_since_;  ///< From then on the shop's spans are complete.
  SpanId unread_ = 0;
  std::vector<StoredSpan> stored_;  ///< The newest first.
  std::size_t dropped_ = 0;         ///< So many of those do not count.
  std::vector<StoredSpan> added_;   ///< The oldest first.
};

}  // namespace pricefeed
