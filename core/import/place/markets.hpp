#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/placement.hpp"
#include "rules/guard/market_policy.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// An offer on a product's page, or one that has just left it.
struct Listing {
  Head head;
  Terms terms;
  bool is_online = false;
  /// The price with which it has a say; 0 for none. An implausible offer has a say too, or the first shops to
  /// come would always be right.
  Money vote{};
};

/// The offers of one product.
class ProductMarket {
 public:
  ProductMarket(std::vector<Listing> listings, Time silenced_at, Time now)
      : listings_(std::move(listings)), silenced_at_(silenced_at), now_(now) {}

  const std::vector<Listing>& listings() const { return listings_; }

  /// When an offer last lost its say. It is known only while some price is implausible.
  Time silenced_at() const { return silenced_at_; }

  /// What the other shops ask on that basis.
  Market facing(FeedKey shop, PriceBasis basis);

 private:
  std::vector<Listing> listings_;
  Time silenced_at_;
  Time now_;
  std::map<PriceBasis, Witnesses> witnesses_;
};

/// Reads the markets of products. It lives within one transaction.
class Markets {
 public:
  /// With `most_offers`, it reads only so many of each product, the oldest first.
  Markets(Store& store, Time now, std::int64_t most_offers = INT64_MAX)
      : store_(store), now_(now), most_offers_(most_offers) {}

  const FeedState& shop(FeedKey key);

  /// The result is valid until it is called for another product.
  ProductMarket& open(std::string_view product);

  /// The market as it will be with these offers, which are in the order of their numbers.
  ProductMarket with(std::string_view product, std::span<Placement* const> offers);
  ProductMarket without(std::string_view product, RecordNumber record);

 private:
  Time offline_since(const Standing& offer);

  Store& store_;
  Time now_;
  std::int64_t most_offers_;
  std::map<FeedKey, FeedState> shops_;
  std::string product_;
  ProductMarket open_{{}, {}, now_};
};

/// Makes the report's warnings `price_implausible` and `gtin_doubtful` those of the feed's offers, as they
/// are after `pending`. A push's report has only those of its own offers.
void warn_of_holds(Report& report, Store& store, FeedKey feed, const Placements& pending = {},
                   Extent extent = Extent::whole);

}  // namespace pricefeed
