#pragma once

#include <unordered_map>

#include "catalog/site_titles.hpp"
#include "guard/market_policy.hpp"
#include "match/title_matcher.hpp"

namespace pricefeed {

/// What is compared of an offer.
struct TitleQuery {
  FeedKey feed = 0;
  Article article{};
  PriceBasis basis = 0;
  Money price{};

  static TitleQuery of(FeedKey feed, const Offer& offer, Time now);
};

/// Ranks the products for offers by their titles, with what the site's other shops say. It is used within one
/// transaction, and each thread has its own.
class TitleRanker {
 public:
  TitleRanker(Store& store, SiteTitles titles, Time now)
      : store_(store),
        titles_(std::move(titles)),
        now_(now),
        matcher_(titles_.catalog->index, titles_.catalog->aliases) {}

  /// The best first, and valid until the next call. `hidden_product` counts as absent from the catalogue.
  std::span<const Candidate> rank(const TitleQuery& query, std::string_view hidden_product = "");

  /// Up to here it knows the change stream.
  Position position() const { return titles_.missing->position; }

 private:
  struct Peer {
    FeedKey feed;
    std::string words;
    PriceBasis basis;
    Money price;
  };

  Peers peers_of(std::string_view product, const TitleQuery& query);

  Store& store_;
  SiteTitles titles_;
  Time now_;
  TitleMatcher matcher_;
  std::unordered_map<std::string_view, std::vector<Peer>>
      peers_;  ///< By product, as far as they have been read.
};

}  // namespace pricefeed
