#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "guard/market_policy.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// A current version that the other shops' prices keep offline.
struct OpenHold {
  FeedKey feed = 0;
  std::string id;
  VersionId version = 0;
  std::string product;
  Prices prices = Prices::none;
  Money price{};  ///< The one that was found implausible.
  Time since{};
};

/// A price on a product's page. Its text lives as long as the call that it is given to.
struct ListedPrice {
  FeedKey feed = 0;
  VersionId version = 0;
  std::string_view product;
  PriceBasis basis = 0;
  Money price;
};

/// The published prices of products, and the holds that follow from them.
class MarketHolds : Queries {
 public:
  using Queries::Queries;

  /// Visits a product's published prices, but not those of the feed `except`, until `visit` returns false.
  void visit_prices(std::string_view product, FeedKey except, Time now,
                    const std::function<bool(const ListedPrice&)>& visit);

  /// Visits the published prices of a feed's matched offers, or all shops' prices for their products.
  enum class Scope : std::uint8_t { its_offers, its_products };
  void scan_prices(FeedKey feed, Scope scope, Time now, const std::function<void(const ListedPrice&)>& visit);

  bool has_any();

  /// The open holds of the site, or of one feed, by feed and id.
  std::vector<OpenHold> all(std::optional<FeedKey> feed);
  std::vector<OpenHold> on_product(std::string_view product);
  std::optional<OpenHold> of(FeedKey feed, std::string_view id);

  /// The feeds that have an offer withheld by its own last price, by the offer's product.
  std::multimap<std::string, FeedKey, std::less<>> feeds_with_absurd_changes();

  /// Opens a hold, or changes the version's open one. `was_online` says that the version is not new.
  void open(const OpenHold& hold, bool was_online);
  void lift(VersionId version, Time now);

  /// Closes the hold of a version that is being replaced.
  void close(VersionId version);

  /// Remembers that an operator has called this price right for the offer on that product, perhaps by
  /// approving a run.
  void release(FeedKey feed, std::string_view id, std::string_view product, Money price,
               std::optional<RunId> run = {});

  /// Whether a price much like this one was released. A release on a made product goes with the offer.
  bool is_released(FeedKey feed, std::string_view id, std::string_view product, Money price);
};

}  // namespace pricefeed
