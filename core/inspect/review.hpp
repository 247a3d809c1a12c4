#pragma once

#include <limits>
#include <mutex>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <vector>

#include "inspect/offer_lookup.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

struct Suggestion {
  Offer product;
  float confidence = 0;
  std::string evidence{};
};

struct Unmatched {
  std::string shop;
  Offer offer;
  std::string why;  ///< In words.
  bool was_pinned = false;
  std::vector<Suggestion> suggestions{};
  OfferStamp stamp{};
};

/// A GTIN that several shops carry and the catalogue lacks.
struct MissingProduct {
  Offer example;
  std::vector<std::string> shops{};
};

struct Review {
  bool has_catalog = false;  ///< Without products there is nothing to review.
  std::int64_t unmatched = 0;
  std::int64_t unranked = 0;  ///< How many of them there was no time to rank.
  std::vector<Unmatched> offers{};
  std::vector<MissingProduct> missing{};
};

struct ReviewOptions {
  std::string shop{};  ///< Empty for all.
  std::size_t offset = 0;
  std::size_t limit = 20;
  std::int64_t most_to_rank = std::numeric_limits<std::int64_t>::max();
  std::stop_token stop{};
};

/// Remembers how promising each offer is, so that the next review of the same catalogue is quick.
class Reviewer {
 public:
  /// Lapsed pins come first, and then the offers whose best candidate is surest, with those that are out of
  /// stock counting for half.
  Review review(Store& store, const Settings& settings, const ReviewOptions& options);

 private:
  std::mutex mutex_;
  Hash stamp_ = 0;
  std::unordered_map<VersionId, float> promise_;
};

}  // namespace pricefeed
