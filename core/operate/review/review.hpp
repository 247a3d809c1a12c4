#pragma once

#include <stop_token>

#include "settings/settings.hpp"
#include "store/review/review_queue.hpp"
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
  bool is_blocked = false;
};

/// Unmatched offers that are one article, the most promising first. It has at least one.
using ArticleOffers = std::vector<Unmatched>;

/// A GTIN that several shops carry and the catalogue lacks.
struct MissingProduct {
  Offer example;
  std::vector<std::string> shops{};
};

struct Review {
  std::int64_t unmatched = 0;  ///< Without the ignored offers, as far as those are known.
  std::int64_t ignored = 0;
  std::int64_t unranked = 0;  ///< How many of the unmatched offers have not been looked at.
  std::vector<ArticleOffers> articles{};
  bool has_more = false;
  std::vector<MissingProduct> missing{};  ///< Only beside the first articles.
  bool has_more_missing = false;
};

/// The offers of an article that is to stand at this place on the page, whatever its rank.
struct KeptPlace {
  std::vector<OfferName> offers;
  std::size_t place = 0;
};

struct ReviewOptions {
  std::string shop{};      ///< Empty for all.
  std::size_t offset = 0;  ///< These two count articles.
  std::size_t limit = 20;
  std::size_t missing_offset = 0;  ///< Counts GTINs, of which there are `limit` too.
  std::size_t most_per_article = 20;
  bool ranks_all = false;  ///< However long that takes, and whatever the daemon has ranked.
  std::optional<KeptPlace> kept_place{};
  std::stop_token stop{};
};

/// Lapsed pins come first, and then the articles whose best candidate is surest, with offers that are out of
/// stock counting for half.
Review review_offers(Store& store, const Settings& settings, const ReviewOptions& options, Time now);

/// A suggestion that is sure enough to be accepted with others.
struct SureSuggestion {
  std::string shop;
  std::string offer;
  std::string title;
  std::string product;
  std::string product_title;
  float confidence = 0;
};

/// Ranks all unmatched offers, or a shop's, and gives the best candidates from that confidence on, the surest
/// first. An offer whose pin has lapsed is left to a person.
std::vector<SureSuggestion> sure_suggestions(Store& store, const Settings& settings, const std::string& shop,
                                             float confidence, Time now);

}  // namespace pricefeed
