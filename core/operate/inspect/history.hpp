#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/span.hpp"
#include "store/store.hpp"

namespace pricefeed {

struct FieldChange {
  std::string field;
  std::string before;
  std::string after;
};

std::vector<FieldChange> changes_between(const Offer& before, const Offer& after);

/// "price 19.90 → 18.90; stock 3 → 2"
std::string in_words(const std::vector<FieldChange>& changes);

struct PastVersion {
  Version version;
  Commit commit;
  std::vector<FieldChange> changes{};  ///< Against the last kept version before it that was no removal.
};

/// The versions that are kept, the oldest first.
std::vector<PastVersion> history_of(Store& store, FeedKey feed, const std::string& offer);

/// Says in words what a version changed. `before` is null for the oldest version.
std::string what_changed(const PastVersion& past, const PastVersion* before);

struct LowestPrice {
  Money price;
  std::string currency;
  Time since;  ///< Later than asked for when older versions have been pruned.
};

/// The prices that customers could see until now, the earliest first. A span without a price is a time
/// offline.
std::vector<Span> seen_prices(Store& store, const FeedState& feed, const std::string& offer, Time now);

/// Of what was published from `since` on, in the offer's newest currency.
std::optional<LowestPrice> lowest_price(const std::vector<PastVersion>& history,
                                        const std::vector<Span>& seen, Time since);

}  // namespace pricefeed
