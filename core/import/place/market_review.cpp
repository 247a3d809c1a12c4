#include "import/place/market_review.hpp"

#include <map>

#include "base/os/interrupted.hpp"
#include "import/place/markets.hpp"
#include "import/place/place.hpp"
#include "model/thresholds.hpp"
#include "store/market/price_bands.hpp"

namespace pricefeed {

static void review_products(Store& store, const std::vector<std::string>& products, Time now) {
  PriceBands bands(store);
  Markets markets(store, now);
  std::map<FeedKey, Placements> in_question;
  for (const std::string& product : products) {
    ProductMarket& market = markets.open(product);
    bands.clear(product);
    bool has_suspect = false;
    for (const auto& [head, terms, is_online, vote] : market.listings()) {
      const FeedKey shop = head.feed();
      const bool is_withheld = any(head.offline.withheld());
      bands.widen(product, terms, is_withheld, now);
      if (is_withheld && vote.e4 > 0) {
        bands.widen(product, {.price = vote, .basis = terms.basis}, true, now);
      }
      const bool is_far =
          head.digest &&
          any(market.facing(shop, terms.basis).far_prices(terms, markets.shop(shop).implausible, now));
      has_suspect = has_suspect || (is_far && !is_withheld);
      if (is_withheld || (is_far && head.trial.lasts_at(now))) {
        in_question.try_emplace(shop, Placements{shop, now}).first->second.add(head);
      }
    }
    bands.mark_reviewed(product, has_suspect);
  }
  for (auto& [shop, offers] : in_question) {
    offers.sort();
    place(store, offers);
    commit_placements(store, offers);
  }
}

// A review that changes something makes its product due once more.
void review_markets(Store& store, Time now) {
  PriceBands(store).catch_up(now);
  std::size_t left = threshold::markets_per_transaction;
  for (std::vector<std::string> products; !(products = PriceBands(store).due(left)).empty();
       left -= products.size()) {
    review_products(store, products, now);
  }
}

void review_all_markets(Store& store, Backlog backlog, const Clock& clock, const std::stop_token& stop) {
  while ((backlog == Backlog::included && PriceBands(store).are_behind()) ||
         !PriceBands(store).due(1).empty()) {
    Transaction transaction = store.write(Store::Durability::full);
    review_markets(store, clock());
    transaction.commit();
    throw_if_stopped(stop);
  }
}

}  // namespace pricefeed
