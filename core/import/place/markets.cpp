#include "import/place/markets.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "store/records/timeline.hpp"

namespace pricefeed {

// For a day, an offer that has left or turned absurd keeps its say with its last price. So it makes no
// difference whether its shop comes before another in a round, or after it.
static Listing listing_of(Head head, const Terms& terms, Money last_published, Time expires_at, Time now) {
  const bool is_online = !head.offline_reason(terms, expires_at, now);
  const bool is_silent =
      head.offline.is_blocked() || std::min(expires_at, head.lingers_until.value_or(never)) <= now;
  const Money vote = is_silent                                              ? Money{}
                     : !any(head.offline.absurd() & terms.applying_at(now)) ? terms.at(now)
                     : head.trial.lasts_at(now)                             ? last_published
                                                                            : Money{};
  return {std::move(head), terms, is_online, vote};
}

Market ProductMarket::facing(FeedKey shop, PriceBasis basis) {
  if (!witnesses_.contains(basis)) {
    std::vector<Vote> votes;
    for (const auto& [head, terms, is_online, vote] : listings_) {
      if (vote.e4 > 0 && terms.basis == basis) {
        votes.push_back({head.feed(), vote, is_online && !head.trial.lasts_at(now_)});
      }
    }
    witnesses_.emplace(basis, std::move(votes));
  }
  return witnesses_.at(basis).without(shop);
}

const FeedState& Markets::shop(FeedKey key) {
  const auto known = shops_.find(key);
  return known != shops_.end() ? known->second : shops_[key] = store_.feeds().at(key);
}

Time Markets::offline_since(const Standing& offer) {
  const FeedState& feed = shop(offer.feed());
  const auto last = Timeline(store_, feed, now_).open(offer.span).seen(0);
  return !last ? Time{} : last->is_online() ? feed.expires_at() : last->since;
}

ProductMarket& Markets::open(std::string_view product) {
  if (product == product_) {
    return open_;
  }
  std::vector<Listing> listings;
  std::vector<Standing> silent;
  std::map<std::size_t, Time> held_since;
  store_.records().for_each_on_product(
      product,
      [&](const Head& head) {
        if (head.digest || head.trial.lasts_at(now_)) {
          const Version last = store_.records().last_live_version(head);
          if (any(head.offline.implausible())) {
            held_since[listings.size()] = last.hold.since;
          }
          listings.push_back(listing_of(head, Terms::of(last.offer), last.hold.last_published,
                                        shop(head.feed()).expires_at(), now_));
        }
        if (listings.empty() || listings.back().head.record != head.record || listings.back().vote.e4 == 0) {
          silent.push_back(head);
        }
      },
      most_offers_);
  Time silenced_at{};
  for (const Standing& offer : held_since.empty() ? std::span<Standing>() : silent) {
    silenced_at = std::max(silenced_at, offline_since(offer));
  }
  // Withheld prices must not become the majority merely because those that outvoted them have gone.
  for (const auto& [at, since] : held_since) {
    listings[at].vote = since <= silenced_at ? Money{} : listings[at].vote;
  }
  product_ = product;
  return open_ = {std::move(listings), silenced_at, now_};
}

ProductMarket Markets::without(std::string_view product, RecordNumber record) {
  std::vector<Listing> listings = open(product).listings();
  std::erase_if(listings, [&](const Listing& stored) { return stored.head.record == record; });
  return {std::move(listings), open_.silenced_at(), now_};
}

ProductMarket Markets::with(std::string_view product, std::span<Placement* const> offers) {
  std::vector<Listing> listings = open(product).listings();
  std::erase_if(listings, [&](const Listing& stored) {
    return std::ranges::binary_search(offers, stored.head.record, {}, &Placement::record);
  });
  for (const Placement* offer : offers) {
    listings.push_back(listing_of({offer->standing()}, offer->terms, {}, never, now_));
  }
  return {std::move(listings), open_.silenced_at(), now_};
}

void warn_of_holds(Report& report, Store& store, FeedKey feed, const Placements& pending, Extent extent) {
  std::map<std::string, Money> prices;
  std::map<std::string, std::string> misfits;
  const auto gtin_of = [](const auto& offer) {
    return offer.keys.gtin != 0 ? fmt::format("{:0{}}", offer.keys.gtin, offer.gtin_digits) : "";
  };
  if (extent == Extent::whole) {
    store.records().for_each_misfit(feed, [&](const Head& head) {
      pending.has(head.record) ? void() : void(misfits[head.id] = gtin_of(head));
    });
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
    if (is_misfit(offer.match) && !offer.is_removed) {
      misfits[std::string(pending.id_of(offer))] = gtin_of(offer);
    }
  }
  std::erase_if(report.warnings, [](const Warning& warning) {
    return warning.code == Code::price_implausible || warning.code == Code::gtin_doubtful;
  });
  for (const auto& [id, price] : prices) {
    add_warning(report.warnings, Code::price_implausible, 0, id, to_string(price));
  }
  for (const auto& [id, gtin] : misfits) {
    add_warning(report.warnings, Code::gtin_doubtful, 0, id, gtin);
  }
}

}  // namespace pricefeed
