#include "market/stored_offers.hpp"

#include <algorithm>
#include <map>

#include "market/market_survey.hpp"
#include "store/stream.hpp"

namespace pricefeed {

namespace {

std::vector<PlacedOffer> placed(const std::vector<OpenHold>& holds) {
  std::vector<PlacedOffer> offers;
  offers.reserve(holds.size());
  for (const OpenHold& hold : holds) {
    offers.push_back({hold.feed, hold.version, hold.product});
  }
  return offers;
}

std::vector<std::string> products_of(const std::vector<OpenHold>& holds) {
  std::vector<std::string> products;
  std::ranges::transform(holds, std::back_inserter(products), &OpenHold::product);
  return products;
}

}  // namespace

std::vector<OpenHold> judge_stored_offers(Store& store, std::span<const PlacedOffer> offers, Time now,
                                          std::span<const VersionId> leaving) {
  MarketHolds holds(store);
  if (offers.empty() || !store.feeds().has_two_shops_beside(offers.front().feed)) {
    return {};
  }
  std::map<FeedKey, FeedState> feeds;
  std::map<std::uint32_t, OpenHold> open;
  std::vector<Entrant> entrants;
  MarketLimits near{0, 0};
  Version version;
  for (const PlacedOffer& offer : offers) {
    if (!feeds.contains(offer.feed)) {
      near = narrower(near, (feeds[offer.feed] = store.feeds().at(offer.feed)).implausible);
    }
    const auto number = static_cast<std::uint32_t>(&offer - offers.data());
    if (store.records().load(offer.version, version)) {
      if (const auto hold =
              version.has_open_market_hold() ? holds.of(offer.feed, version.offer.id) : std::nullopt) {
        open[number] = *hold;
      }
      const bool is_online = !version.is_withheld_at(now) && feeds[offer.feed].expires_at() > now &&
                             !store.overrides().is_blocked(offer.feed, version.offer.id);
      entrants.push_back({offer.feed, offer.product, Asking::of(version.offer, now), number,
                          is_online && !offer.product.empty()});
    }
  }
  survey_markets(store, entrants, near, now, leaving);

  std::vector<OpenHold> changes;
  for (const Entrant& entrant : entrants) {
    const PlacedOffer& offer = offers[entrant.number];
    const auto before = open.find(entrant.number);
    const Prices held = before != open.end() && before->second.product == offer.product
                            ? before->second.prices
                            : Prices::none;
    Prices prices = implausible_prices(entrant.asking, entrant.market, feeds[offer.feed].implausible, held);
    if (held != Prices::none) {  // What is online is not taken offline because the market has moved.
      prices = prices & held;
    }
    if (prices != held || (before != open.end() && held == Prices::none)) {
      store.records().load(offer.version, version);
      const std::string& id = version.offer.id;
      prices = entrant.asking.where(
          prices, [&](Money price) { return !holds.is_released(offer.feed, id, offer.product, price); });
      changes.push_back({offer.feed, id, offer.version, std::string(offer.product), prices,
                         price_in_question(entrant.asking, prices), now});
    }
  }
  return changes;
}

void store_hold_changes(Store& store, std::span<const OpenHold> changes, Time now) {
  std::map<FeedKey, std::vector<VersionId>> touched;
  for (const OpenHold& change : changes) {
    change.prices == Prices::none ? MarketHolds(store).lift(change.version, now)
                                  : MarketHolds(store).open(change, true);
    touched[change.feed].push_back(change.version);
  }
  for (const auto& [feed, versions] : touched) {
    Stream(store).touch(feed, versions, now);
  }
}

// An offer that returns can in turn be near another that is withheld.
void review_holds_on(Store& store, std::vector<std::string> products, Time now) {
  while (!products.empty()) {
    std::ranges::sort(products);
    products.erase(std::unique(products.begin(), products.end()), products.end());
    std::vector<OpenHold> holds;
    for (const std::string& product : products) {
      std::ranges::move(MarketHolds(store).on_product(product), std::back_inserter(holds));
    }
    const std::vector<OpenHold> changes = judge_stored_offers(store, placed(holds), now);
    store_hold_changes(store, changes, now);
    products = products_of(changes);
  }
}

void review_all_holds(Store& store, Time now) {
  std::vector<std::string> products = [&] {
    const Transaction snapshot = store.snapshot();
    return products_of(judge_stored_offers(store, placed(MarketHolds(store).all(std::nullopt)), now));
  }();
  if (!products.empty()) {
    Transaction transaction = store.write(Store::Durability::full);
    review_holds_on(store, std::move(products), now);
    transaction.commit();
  }
}

}  // namespace pricefeed
