#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/memory/hash.hpp"
#include "model/match.hpp"
#include "store/review/ignores.hpp"

namespace pricefeed {

struct OfferName {
  FeedKey feed = 0;
  std::string id;
};

struct DueOffer : OfferName {
  std::int64_t request = 0;  ///< Differs each time that the offer is marked as due.
};

struct SuggestedProduct {
  std::string id;
  float confidence = 0;
  std::string evidence{};
};

/// An unmatched offer with the products that it could be.
struct RankedOffer : OfferName {
  float promise = 0;          ///< The review shows the highest first.
  Hash article = 0;           ///< The same for offers that are one article.
  MatchKey missing_gtin = 0;  ///< Its GTIN, if the catalogue lacks that.
  std::string brand{};        ///< These two are `comparable`.
  std::string category{};
  std::vector<SuggestedProduct> suggestions{};
};

/// The unmatched offers, as they were last ranked. Where a shop may be named, 0 stands for all.
class ReviewQueue : Queries {
 public:
  using Queries::Queries;

  /// Visits the articles of the offers that are ranked and not ignored, the most promising first and some
  /// more than once, until `visit` returns false.
  void for_each_article(FeedKey shop, const std::function<bool(Hash)>& visit);

  /// The most promising first.
  std::vector<RankedOffer> offers_of(Hash article, FeedKey shop, std::int64_t most);

  /// The offer, if it has been ranked and is not ignored.
  std::vector<RankedOffer> find(const OfferName& offer);

  /// Those with at least that promise, by shop and id.
  std::vector<RankedOffer> promising(FeedKey shop, float promise);

  std::int64_t count_ignored(FeedKey shop);
  std::int64_t count_never_ranked(FeedKey shop);

  /// The offers in the review that it would cover.
  std::int64_t count_under(FeedKey shop, const Ignore& ignore);

  /// The missing GTINs that several shops have, the most shared first.
  std::vector<MatchKey> shared_gtins(FeedKey shop, std::int64_t offset, std::int64_t most);

  std::vector<DueOffer> due(FeedKey shop, std::size_t most);

  /// Has the offer looked at again. Only an unmatched one joins the queue.
  DueOffer mark_due(const OfferName& offer, bool is_unmatched);

  /// Stores an offer's rank, or without one takes it off the queue. An offer that was marked again meanwhile
  /// stays due.
  void save(const DueOffer& due, const std::optional<RankedOffer>& offer);
};

}  // namespace pricefeed
