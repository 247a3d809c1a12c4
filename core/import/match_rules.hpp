#pragma once

#include <optional>
#include <string>
#include <vector>

#include "import/catalog_titles.hpp"
#include "match/title_matcher.hpp"

namespace pricefeed {

/// Whether the codes have nothing to say, so that a title may.
constexpr bool leaves_it_to_title(MatchKind by_codes) {
  return by_codes == MatchKind::no_key || by_codes == MatchKind::not_in_catalog;
}

bool forbids(const std::vector<Decision>& decisions, std::string_view product);

/// The order in which a shop's offer gets its product: a pin, its codes, its title. None gives a product that
/// is forbidden. It is used within one transaction.
class MatchRules {
 public:
  MatchRules(Store& store, FeedKey feed, bool accepts_titles)
      : store_(store),
        feed_(feed),
        accepts_titles_(accepts_titles),
        has_decisions_(store.decisions().has_any(feed)) {}

  /// The product's text is valid until the next call.
  Match decide(std::string_view id, const Article& offer, const Match& by_codes);

  /// The offers that have turned out to be another article than the one that was pinned.
  std::vector<std::string> reused_ids;

 private:
  Store& store_;
  FeedKey feed_;
  bool accepts_titles_;
  bool has_decisions_;
  std::vector<Decision> decisions_;
  std::shared_ptr<const CatalogTitles> titles_;
  std::optional<TitleMatcher> matcher_;
};

}  // namespace pricefeed
