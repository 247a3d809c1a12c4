#include "store/market/price_bands.hpp"

#include <algorithm>

#include "model/thresholds.hpp"
#include "store/records/stream.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace pricefeed {

// A band's `state` is 0 if it is narrow, 1 if it is wide or an offer in it is withheld, and 2 if it also
// waits for a review.

PriceBands::PriceBands(Store& store)
    : Queries(store),
      are_kept_(database_.find<bool>("SELECT has_price_bands FROM site").value()),
      are_behind_(database_.exists("SELECT 1 FROM feeds WHERE unbanded_from IS NOT NULL")) {}

void PriceBands::start_if_needed() {
  if (!are_kept_ && store_.feeds().count_shops() >= 3) {
    are_kept_ = true;
    database_.execute("UPDATE site SET has_price_bands = 1");
    for (const FeedKey shop : store_.feeds().shops_changed_after(-1)) {
      put_off(shop);
    }
  }
}

void PriceBands::put_off(FeedKey shop) {
  if (are_kept_) {
    are_behind_ = true;
    database_.execute("UPDATE feeds SET unbanded_from = ? WHERE feed = ?", records_of(shop) + 1, shop);
  }
}

void PriceBands::catch_up(Time now) {
  FeedKey shop = 0;
  RecordNumber next = 0;
  for (std::size_t left = threshold::offers_banded_per_transaction;
       left > 0 && database_.query("SELECT feed, unbanded_from FROM feeds WHERE unbanded_from IS NOT NULL")
                       .next(shop, next);) {
    database_.enlarge_cache();
    store_.records().for_each_from(next, left, [&](const Head& head) {
      if (!head.product.empty() || (!head.last_product.empty() && head.trial.lasts_at(now))) {
        widen(head.product + head.last_product, Terms::of(store_.records().last_live_version(head).offer),
              any(head.offline.withheld()), now);
      } else if (!head.last_product.empty()) {
        mark_due(head.last_product);
      }
      next = head.record + 1;
      --left;
    });
    database_.execute("UPDATE feeds SET unbanded_from = ? WHERE feed = ?",
                      left == 0 ? std::optional(next) : std::nullopt, shop);
  }
}

double PriceBands::narrowest_limit() {
  if (!narrowest_limit_) {
    narrowest_limit_ = database_.find<double>(R"(
        SELECT min(min(iif(implausible_below > 0, implausible_below, 1e9), iif(implausible_above > 0, implausible_above, 1e9))) FROM feeds)");
  }
  return narrowest_limit_.value();
}

bool PriceBands::may_be_far(std::string_view product, const Terms& terms, MarketLimits limits) {
  Market worst;  // The lowest of the other prices may be the top of the band, and the highest its bottom.
  database_
      .query("SELECT high, low FROM price_bands WHERE product_id = ? AND basis = ?", product, terms.basis)
      .next(worst.lowest, worst.highest);
  return !are_kept_ || are_behind_ ||
         std::ranges::any_of(std::array{terms.price, terms.sale_price}, [&](Money price) {
           return worst.side_of(price, limits) != 0 || worst.side_of(price, off_market_limits) != 0;
         });
}

void PriceBands::widen(std::string_view product, const Terms& terms, bool is_withheld, Time now) {
  constexpr double room = 1.12;  // So that most changes of a price write nothing.
  if (!are_kept_) {
    return;
  }
  const Prices asked = terms.asked_from(now);
  const auto [low, high] = std::minmax({terms.amount(asked == Prices::both ? Prices::sale : asked),
                                        terms.amount(asked == Prices::both ? Prices::plain : asked)});
  database_.execute(R"(
      INSERT INTO price_bands VALUES (?1, ?2, max(1, CAST(?3 / ?5 AS INTEGER)), CAST(?4 * ?5 AS INTEGER), 2 * (?7 OR ?4 * ?5 > ?3 / ?5 * ?6), 0)
      ON CONFLICT DO UPDATE SET low = min(low, excluded.low), high = max(high, excluded.high),
        state = 2 * (state OR ?7 OR max(high, excluded.high) > min(low, excluded.low) * ?6)
      WHERE ?3 < low OR ?4 > high OR state = 1 OR state < excluded.state)",
                    product, terms.basis, low, high, room, narrowest_limit(), is_withheld);
}

void PriceBands::mark_due(std::string_view product) {
  if (are_kept_) {
    database_.execute("UPDATE price_bands SET state = 2 WHERE product_id = ? AND state = 1", product);
  }
}

void PriceBands::mark_all_due() {
  database_.execute("UPDATE price_bands SET state = 2 WHERE state = 1 OR high > low * ?", narrowest_limit());
}

std::vector<std::string> PriceBands::due(std::size_t most) {
  return database_.all<std::string>(
      "SELECT DISTINCT product_id FROM price_bands INDEXED BY wide_price_bands WHERE state > 0 AND state = 2 "
      "LIMIT ?",
      most);
}

std::vector<std::string> PriceBands::with_suspects() {
  return database_.all<std::string>(R"(
    SELECT product_id FROM price_bands INDEXED BY wide_price_bands WHERE state > 0 AND (state = 2 OR has_suspect OR ?)
    UNION SELECT product_id FROM feeds CROSS JOIN records ON record >= unbanded_from AND record < (feeds.feed + 1) << 32
    WHERE unbanded_from IS NOT NULL AND +product_id IS NOT NULL)",
                                    Stream(store_).is_anything_due());
}

void PriceBands::clear(std::string_view product) {
  database_.execute("DELETE FROM price_bands WHERE product_id = ?", product);
}

void PriceBands::mark_reviewed(std::string_view product, bool has_suspect) {
  database_.execute("UPDATE price_bands SET state = 1, has_suspect = ? WHERE product_id = ? AND state = 2",
                    has_suspect, product);
}

}  // namespace pricefeed
