#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rules/guard/market_policy.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// For each product and basis, a range that holds all the prices. Nearly every band is narrow, which proves
/// without a look at the offers that none of them is implausible. Commits only widen a band, and a review
/// makes it exact again. Two shops make no market, so a site has no bands until it has a third.
class PriceBands : Queries {
 public:
  explicit PriceBands(Store& store);

  /// Asks for the bands of all products, when the site has just got its third shop.
  void start_if_needed();

  /// Leaves all the shop's offers to `catch_up`, because widening their bands at once would take seconds.
  void put_off(FeedKey shop);
  /// True while offers are put off. Until they are caught up with, the bands prove nothing.
  bool are_behind() const { return are_behind_; }
  /// Widens the bands by some of those offers, inside a write transaction.
  void catch_up(Time now);

  /// False if no other shop's price can be far from these.
  bool may_be_far(std::string_view product, const Terms& terms, MarketLimits limits);

  // These ask for a review of a band that is wide.
  void widen(std::string_view product, const Terms& terms, bool is_withheld, Time now);
  void mark_due(std::string_view product);
  void mark_all_due();

  /// Some of the products that wait for a review.
  std::vector<std::string> due(std::size_t most);

  /// The products on which the last review found an implausible price, or whose prices have changed since.
  std::vector<std::string> with_suspects();

  /// For a review: it clears the product's bands, widens them by each offer, and then calls them reviewed.
  void clear(std::string_view product);
  void mark_reviewed(std::string_view product, bool has_suspect);

 private:
  double narrowest_limit();

  bool are_kept_;
  bool are_behind_;
  std::optional<double> narrowest_limit_;
};

}  // namespace pricefeed
