#pragma once

#include <stop_token>
#include <unordered_map>

#include "import/place/site_titles.hpp"
#include "rules/guard/market_policy.hpp"
#include "rules/match/title_matcher.hpp"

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
  TitleRanker(Store& store, SiteTitles titles)
      : store_(store),
        titles_(std::move(titles)),
        matcher_(titles_.catalog->index, titles_.catalog->aliases) {}

  /// The best first, and valid until the next call. `hidden_product` counts as absent from the catalogue.
  std::span<const Candidate> rank(const TitleQuery& query, std::string_view hidden_product = "");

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
  TitleMatcher matcher_;
  std::unordered_map<std::string_view, std::vector<Peer>>
      peers_;  ///< By product, as far as they have been read.
};

/// The products that some offers' titles name beyond doubt.
struct TitleMatches {
  /// Is asked on several threads, each with its own connection.
  using QueryAt = std::function<TitleQuery(Store&, std::size_t)>;

  /// Ranks `count` offers, many of them on all cores. The titles may be null if that is 0. Call it within a
  /// transaction.
  TitleMatches(Store& store, SiteTitles site_titles, std::size_t count, const QueryAt& query_at,
               float least_confidence, const std::stop_token& stop = {});

  /// Up to where in the change stream they know the site.
  Position position() const { return titles.missing ? titles.missing->position : INT64_MAX; }

  SiteTitles titles;
  std::vector<std::string_view>
      products;  ///< Empty text where there is none. The texts are those of `titles`.
};

}  // namespace pricefeed
