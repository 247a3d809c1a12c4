#include "inspect/suspects.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "catalog/offer_matcher.hpp"
#include "market/market_survey.hpp"
#include "memory/large_array.hpp"
#include "os/interrupted.hpp"
#include "os/parallel.hpp"
#include "store/market_holds.hpp"

namespace pricefeed {

namespace {

struct Listing {
  Hash market;  ///< Stands for the product and the basis.
  FeedKey feed;
  VersionId version;
  Money price;
};

/// The published prices of all products, or at least of those that one shop has. Most of a large site's time
/// goes into reading its versions, so each thread reads other shops.
LargeArray<Listing> listings_of(Store& store, std::optional<FeedKey> only,
                                const std::map<FeedKey, FeedState>& feeds, Time now,
                                const std::stop_token& stop) {
  constexpr std::int64_t offers_scanned_per_product = 20;
  const bool looks_up =
      only && feeds.at(*only).matched * offers_scanned_per_product < store.feeds().site_counts().matched;
  const std::vector<FeedKey> shops = looks_up ? std::vector{*only} : store.feeds().shops_changed_after(-1);
  const auto scope = looks_up ? MarketHolds::Scope::its_products : MarketHolds::Scope::its_offers;
  LargeArray<Listing> listings;
  std::mutex mutex;
  for_each_in_parallel(shops.size(), [&] {
    return [&, own = Store(store.folder().path(), Store::Access::read)](std::size_t at) mutable {
      LargeArray<Listing> found;
      MarketHolds(own).scan_prices(shops[at], scope, now, [&](const ListedPrice& listed) {
        throw_if_stopped(stop);
        found.push_back({hash_of(listed.product, listed.basis), listed.feed, listed.version, listed.price});
      });
      const std::lock_guard lock(mutex);
      listings.append(found);
    };
  });
  return listings;
}

/// The published versions whose price is implausible, each with its feed.
std::vector<std::pair<FeedKey, VersionId>> published_outliers(Store& store, std::optional<FeedKey> only,
                                                              const std::map<FeedKey, FeedState>& feeds,
                                                              Time now, const std::stop_token& stop) {
  LargeArray<Listing> listings = listings_of(store, only, feeds, now, stop);
  std::ranges::sort(listings, {}, &Listing::market);

  std::vector<std::pair<FeedKey, VersionId>> outliers;
  for (const Listing* begin = listings.begin(); begin != listings.end();) {
    PriceRange range;
    const Listing* end = begin;
    for (; end != listings.end() && end->market == begin->market; ++end) {
      range.add(end->feed, end->price);
    }
    for (; begin != end; ++begin) {
      const Market market = range.without(begin->feed);
      if (begin->feed == only.value_or(begin->feed) && feeds.contains(begin->feed) && market.shops >= 2 &&
          market.side_of(begin->price, feeds.at(begin->feed).implausible) != 0) {
        outliers.emplace_back(begin->feed, begin->version);
      }
    }
  }
  return outliers;
}

/// Fills in the other shops' prices, and returns their range.
Market look_at_others(Store& store, FeedKey feed, Suspect& suspect, Time now) {
  constexpr std::size_t most_shown = 20;
  const PriceBasis basis = basis_of(suspect.offer.currency, suspect.offer.condition);
  std::vector<std::pair<Money, FeedKey>> prices;
  PriceRange range;
  MarketHolds(store).visit_prices(suspect.product, feed, now, [&](const ListedPrice& listed) {
    if (listed.basis == basis) {
      prices.emplace_back(listed.price, listed.feed);
      range.add(listed.feed, listed.price);
    }
    return true;
  });
  std::ranges::sort(prices);
  for (const auto& [price, other] : std::span(prices).first(std::min(prices.size(), most_shown))) {
    suspect.others.push_back({store.feeds().at(other).name, price});
  }
  suspect.expected = prices.empty() ? Money{} : prices[(prices.size() - 1) / 2].first;
  return range.without(feed);
}

void sort_by_harm(std::vector<Suspect>& suspects) {
  std::ranges::sort(suspects, {}, [](const Suspect& one) {
    return std::tuple(one.is_withheld            ? 2
                      : one.price < one.expected ? 0
                                                 : 1,
                      -std::abs(one.price.e4 - one.expected.e4), std::string_view(one.shop),
                      std::string_view(one.offer.id));
  });
}

}  // namespace

std::string Suspect::in_words() const {
  const std::string asked =
      fmt::format("{}{} {}", is_for_sale ? "The sale price " : "", to_string(price), offer.currency);
  const char* side = price < expected ? "below" : "above";
  const std::string comparison =
      code == Code::price_withheld
          ? fmt::format("{} is far {} its last published price, {}.", asked, side, to_string(expected))
      : others.empty() ? asked + " was far from the other shops' prices. None of them has the product now."
                       : fmt::format("{} is far {} the other shops' prices, which start at {}.", asked, side,
                                     to_string(others.front().price));
  return cause.words.empty() ? comparison : comparison + " " + cause.words;
}

std::optional<Suspect> suspect_of(Store& store, const FeedState& feed, const std::string& id, Time now) {
  const auto record = store.records().current(feed.key, id);
  if (!record || record->version.deleted) {
    return std::nullopt;
  }
  const Version& version = record->version;
  Suspect suspect{.shop = feed.name,
                  .offer = version.offer,
                  .product = record->head.product,
                  .price = price_at(version.offer, now)};
  const Market market = look_at_others(store, feed.key, suspect, now);
  const Money usual = suspect.expected;
  if (const auto& hold = version.hold) {
    suspect.code = Code::price_withheld;
    suspect.is_for_sale = hold->is_for_sale;
    suspect.price = hold->is_for_sale ? version.offer.sale->price : version.offer.price;
    suspect.expected = hold->last_published;
    suspect.since = store.records().commit_of(version.id).time;
  } else if (const auto open = MarketHolds(store).of(feed.key, id)) {
    suspect.is_for_sale = open->prices == Prices::sale;
    suspect.price = open->price;
    suspect.since = open->since;
  } else if (market.shops < 2 || market.side_of(suspect.price, feed.implausible) == 0 ||
             MarketHolds(store).is_released(feed.key, id, suspect.product, suspect.price)) {
    return std::nullopt;
  }
  suspect.is_withheld = version.hold || version.has_open_market_hold();
  const bool is_off_market = market.side_of(suspect.price, off_market_limits) != 0;
  const auto product = is_off_market ? product_with(store, suspect.product) : std::nullopt;
  if (is_off_market || (version.hold && market.shops == 0)) {
    suspect.cause = likely_cause(version.offer, suspect.price, is_off_market ? usual : suspect.expected,
                                 product ? &*product : nullptr);
  }
  return suspect;
}

std::vector<Suspect> withheld_offers(Store& store, const FeedState& feed, Time now, std::size_t most) {
  const Transaction snapshot = store.snapshot();
  std::vector<std::string> ids = store.records().withheld_ids(feed.key);
  std::ranges::transform(MarketHolds(store).all(feed.key), std::back_inserter(ids), &OpenHold::id);
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  std::vector<Suspect> suspects;
  for (const std::string& id : std::span(ids).first(std::min(ids.size(), most))) {
    suspects.push_back(suspect_of(store, feed, id, now).value());
  }
  sort_by_harm(suspects);
  return suspects;
}

std::vector<Suspect> find_suspects(Store& store, const std::string& shop, Time now,
                                   const std::stop_token& stop) {
  const Transaction snapshot = store.snapshot();
  std::map<FeedKey, FeedState> feeds;
  std::vector<Suspect> suspects;
  for (const FeedState& feed : store.feeds().all()) {
    feeds[feed.key] = feed;
    if (shop.empty() || shop == feed.name) {
      std::ranges::move(withheld_offers(store, feed, now, SIZE_MAX), std::back_inserter(suspects));
    }
  }
  Version version;
  for (const auto& [feed, id] : published_outliers(
           store, shop.empty() ? std::nullopt : std::optional(store.feeds().state_of(shop).key), feeds, now,
           stop)) {
    // The other connections may have seen a later commit.
    if (auto suspect = store.records().load(id, version)
                           ? suspect_of(store, feeds.at(feed), version.offer.id, now)
                           : std::nullopt;
        suspect && !suspect->is_withheld) {
      suspects.push_back(std::move(*suspect));
    }
  }
  sort_by_harm(suspects);
  return suspects;
}

}  // namespace pricefeed
