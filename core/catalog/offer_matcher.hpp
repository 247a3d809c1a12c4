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
  OfferMatcher(Store& store, FeedKey feed)
      : store_(store), feed_(feed), has_decisions_(store.decisions().has_any(feed)) {}

  /// `by_title` is the product that the title names beyond doubt, if any. The result's text is valid until
  /// the next call.
  Match decide(std::string_view id, const Article& offer, const Match& by_codes, std::string_view by_title);

  /// The offers that have turned out to be another article than the one that was pinned.
  std::vector<std::string> reused_ids;

 private:
  Store& store_;
  FeedKey feed_;
  bool has_decisions_;
  std::vector<Decision> decisions_;
};

}  // namespace pricefeed
