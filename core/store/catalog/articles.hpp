#pragma once

#include <functional>

#include "rules/guard/market_policy.hpp"
#include "store/records/records.hpp"

namespace pricefeed {

/// A record that may have become another article, or got another product.
struct ArticleChange {
  FeedKey feed = 0;
  const Head& head;
  bool has_new_texts = false;  ///< Otherwise it was only touched, as when its match changed.
  MatchKey former_gtin = 0;    ///< That of the version before.
};

/// A published offer that a code or a person has matched.
struct PeerOffer {
  FeedKey feed = 0;
  Article article{};
  PriceBasis basis = 0;
  Money price{};
};

/// A live offer that has no product, or a made one.
struct LooseOffer {
  RecordNumber record = 0;
  VersionId texts = 0;  ///< The row that has its texts.
  std::string id{};
  MatchKind match = MatchKind::no_key;
  std::string product{};
  Article article{};  ///< Of its keys it has only the GTIN.
  std::string variant{};
  Terms terms{};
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

  void for_each_loose(FeedKey feed, const std::function<void(const LooseOffer&)>& visit);

  /// Whether the shop has a live offer without a product, or on a grouped one.
  bool has_offers_to_group(FeedKey feed);

  /// Reads only the texts that say what a version is.
  bool load(VersionId version, Article& article, std::string* category = nullptr);
};

}  // namespace pricefeed
