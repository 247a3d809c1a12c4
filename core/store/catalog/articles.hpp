#pragma once

#include <functional>

#include "guard/market_policy.hpp"
#include "store/records/records.hpp"

namespace pricefeed {

/// A record that may have become another article, or got another product.
struct ArticleChange {
  FeedKey feed = 0;
  const Head& head;
  bool has_new_texts = false;  ///< Otherwise it was only touched, as when its match changed.
};

/// A published offer that a code or a person has matched.
struct PeerOffer {
  FeedKey feed = 0;
  Article article{};
  PriceBasis basis = 0;
  Money price{};
};

/// Reads what the stored records are, for matching.
class StoredArticles : Queries {
 public:
  using Queries::Queries;

  /// Visits the offers and products that have changed so after that position, some more than once, until
  /// `visit` returns false. A change of price or stock alone is none, except in the feeds `with_prices`.
  void for_each_change(Position after, const std::function<bool(const ArticleChange&)>& visit,
                       const std::set<FeedKey>& with_prices = {});

  /// Visits the first twenty, by shop and id.
  void for_each_peer(std::string_view product, const std::function<void(const PeerOffer&)>& visit);

  /// Visits the live offers whose GTIN the catalogue lacks, and that have no product or one by their title.
  /// They come by shop and id.
  void for_each_unknown(const std::function<void(FeedKey, MatchKey gtin, VersionId)>& visit);

  /// Reads only the texts that say what a version is.
  bool load(VersionId version, Article& article, std::string* category = nullptr);
};

}  // namespace pricefeed
