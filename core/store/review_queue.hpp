#pragma once

#include <functional>
#include <string>
#include <vector>

#include "memory/hash.hpp"
#include "model/match.hpp"
#include "store/queries.hpp"

namespace pricefeed {

struct OfferName {
  FeedKey feed = 0;
  std::string id;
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

/// The review of a site that is too large to rank on the spot. Where a shop may be named, 0 stands for all.
class ReviewQueue : Queries {
 public:
  using Queries::Queries;

  /// Visits the articles of the offers that are ranked and not ignored, the most promising first and some
  /// more than once, until `visit` returns false.
  void for_each_article(FeedKey shop, const std::function<bool(Hash)>& visit);

  /// The most promising first.
  std::vector<RankedOffer> offers_of(Hash article, FeedKey shop, std::int64_t most);

  /// The offer, if it has been ranked.
  std::vector<RankedOffer> find(const OfferName& offer);

  std::int64_t count_ignored(FeedKey shop);
  std::int64_t count_never_ranked(FeedKey shop);

  /// The missing GTINs that several shops have, the most shared first.
  std::vector<MatchKey> shared_gtins(FeedKey shop, std::int64_t offset, std::int64_t most);

  std::vector<OfferName> due(std::int64_t most);

  /// Has the offer ranked again, or for the first time.
  void mark_due(FeedKey feed, std::string_view id);
  void save(const RankedOffer& offer);
  void remove(FeedKey feed, std::string_view id);
  void clear(FeedKey feed);
};

}  // namespace pricefeed
