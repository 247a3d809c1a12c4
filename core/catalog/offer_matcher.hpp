#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "catalog/title_ranker.hpp"
#include "match/catalog_changes.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// As much of the catalogue as it takes to match `count` offers, whose keys `keys_at` gives. `pending` are
/// changes to the catalogue that are not stored yet; null for none.
ProductIndex products_for(Store& store, std::size_t count,
                          const std::function<MatchKeys(std::size_t)>& keys_at,
                          const CatalogChanges* pending);

/// The catalogue's current product with that id, if there is one.
inline std::optional<Offer> product_with(Store& store, const std::string& id) {
  return store.records().live(store.feeds().catalog().key, id);
}

/// Gathers from the store what `resolve_match` needs for a shop's offers. It is used within one transaction.
class OfferMatcher {
 public:
  /// `threshold` is the confidence from which a title matches; nothing if none does.
  OfferMatcher(Store& store, FeedKey feed, std::optional<float> threshold, Time now,
               SiteTitles::Age age = SiteTitles::Age::recent)
      : store_(store),
        threshold_(threshold),
        now_(now),
        age_(age),
        has_decisions_(store.decisions().has_any(feed)) {}

  /// The product's text is valid until the next call.
  Match decide(std::string_view id, const TitleQuery& offer, const Match& by_codes);

  /// Up to where in the change stream the titles that it has ranked knew the site.
  Position position() const { return ranker_ ? ranker_->position() : INT64_MAX; }

  /// The offers that have turned out to be another article than the one that was pinned.
  std::vector<std::string> reused_ids;

 private:
  std::string_view product_by_title(const TitleQuery& offer);

  Store& store_;
  std::optional<float> threshold_;
  Time now_;
  SiteTitles::Age age_;
  bool has_decisions_;
  std::vector<Decision> decisions_;
  std::optional<TitleRanker> ranker_;
};

}  // namespace pricefeed
