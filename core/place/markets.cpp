#include "place/markets.hpp"

#include <algorithm>

namespace pricefeed {

static Listing listing_of(Head head, const Terms& terms, Time expires_at, Time now) {
  Standing believed = head;
  believed.digest = 0;  // An offer that has just left still has its say.
  believed.offline = Offline::of({.absurd = head.offline.absurd()}, head.offline.is_blocked());
  const bool is_online = !head.offline_reason(terms, expires_at, now);
  return {std::move(head), terms, is_online, !believed.offline_reason(terms, expires_at, now)};
}

Market ProductMarket::facing(FeedKey shop, PriceBasis basis) {
  if (!witnesses_.contains(basis)) {
    std::vector<Vote> votes;
    for (const auto& [head, terms, is_online, has_say] : listings_) {
      if (has_say && terms.basis == basis) {
        votes.push_back({head.feed(), terms.at(now_), is_online && !head.trial.lasts_at(now_)});
      }
    }
    witnesses_.emplace(basis, std::move(votes));
  }
  return witnesses_.at(basis).without(shop);
}

bool ProductMarket::has_silent_offers() const {
  return !std::ranges::all_of(listings_, &Listing::votes);
}

const FeedState& Markets::shop(FeedKey key) {
  const auto known = shops_.find(key);
  return known != shops_.end() ? known->second : shops_[key] = store_.feeds().at(key);
}

ProductMarket& Markets::open(std::string_view product) {
  if (product != product_) {
    std::vector<Listing> listings;
    store_.records().for_each_on_product(product, [&](const Head& head) {
      if (head.digest || head.trial.lasts_at(now_)) {
        listings.push_back(listing_of(head, Terms::of(store_.records().last_live_version(head).offer),
                                      shop(head.feed()).expires_at(), now_));
      }
    });
    open_ = {std::move(listings), now_};
    product_ = product;
  }
  return open_;
}

ProductMarket Markets::with(std::string_view product, std::span<Placement* const> offers) {
  std::vector<Listing> listings = open(product).listings();
  std::erase_if(listings, [&](const Listing& stored) {
    return std::ranges::binary_search(offers, stored.head.record, {}, &Placement::record);
  });
  for (const Placement* offer : offers) {
    const Standing standing{
        offer->record, offer->version, offer->digest, 0, offer->offline, offer->lingers_until.get(),
        offer->trial};
    listings.push_back(listing_of({standing}, offer->terms, never, now_));
  }
  return {std::move(listings), now_};
}

void warn_of_holds(Report& report, Store& store, FeedKey feed, const Placements& pending, Extent extent) {
  std::map<std::string, Money> prices;
  if (extent == Extent::whole) {
    store.records().for_each_odd(feed, [&](const Head& head) {
      if (any(head.offline.implausible()) && !pending.has(head.record)) {
        prices[head.id] = store.records().last_live_version(head).hold.price;
      }
    });
  }
  for (const Placement& offer : pending.records) {
    if (any(offer.offline.implausible())) {
      prices[std::string(pending.id_of(offer))] = pending.holds.at(offer.record).price;
    }
  }
  std::erase_if(report.warnings,
                [](const Warning& warning) { return warning.code == Code::price_implausible; });
  for (const auto& [id, price] : prices) {
    add_warning(report.warnings, Code::price_implausible, 0, id, to_string(price));
  }
}

}  // namespace pricefeed
