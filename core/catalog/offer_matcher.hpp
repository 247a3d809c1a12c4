#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog_titles.hpp"
#include "match/title_matcher.hpp"

namespace pricefeed {

/// Gathers from the store what `resolve_match` needs for a shop's offers. It is used within one transaction.
class OfferMatcher {
 public:
  OfferMatcher(Store& store, FeedKey feed, bool accepts_titles)
      : store_(store),
        feed_(feed),
        accepts_titles_(accepts_titles),
        has_decisions_(store.decisions().has_any(feed)) {}

  /// The product's text is valid until the next call.
  Match decide(std::string_view id, const Article& offer, const Match& by_codes);

  /// The offers that have turned out to be another article than the one that was pinned.
  std::vector<std::string> reused_ids;

 private:
  std::string_view product_by_title(const Article& offer);
  Store& store_;
  FeedKey feed_;
  bool accepts_titles_;
  bool has_decisions_;
  std::vector<Decision> decisions_;
  std::shared_ptr<const CatalogTitles> titles_;
  std::optional<TitleMatcher> matcher_;
};

}  // namespace pricefeed
