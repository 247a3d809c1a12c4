#include "import/market_check.hpp"

#include <algorithm>
#include <map>

#include "guard/guards.hpp"
#include "import/price_baselines.hpp"
#include "market/market_survey.hpp"
#include "market/stored_offers.hpp"

namespace pricefeed {

/// The work of making a MarketCheck.
struct MarketCheck::Check {
  MarketCheck& result;
  const ImportJob& job;
  const FeedState& feed;
  Diff& diff;
  const OfferMatches& matches;
  MarketHolds holds{job.store};
  PriceBaselines baselines{job.store, feed, job.now};
  std::map<std::string, OpenHold, std::less<>> open{};  ///< The holds before the import, by id.
  std::vector<Entrant> entrants{};                      ///< Each has the number of its change.

  HeadTable::Slot slot_of(const Entrant& entrant) const { return diff.changes[entrant.number].slot; }
  PriceChange& prices_of(std::size_t number) const { return diff.prices[diff.changes[number].serial]; }

  void load_holds() {
    if (diff.heads.extent() == Extent::whole) {
      for (OpenHold& hold : holds.all(feed.key)) {
        open[hold.id] = hold;
      }
    }
    for (HeadTable::Slot slot = 0; diff.heads.extent() == Extent::delta && slot < diff.heads.size(); ++slot) {
      if (const auto hold = holds.of(feed.key, diff.heads.id(slot))) {
        open[hold->id] = *hold;
      }
    }
    for (const auto& [id, hold] : open) {
      diff.heads[diff.heads.find(id).value()].needs_version() ? result.replaced_.push_back(hold.version)
                                                              : result.standing_.push_back(hold);
    }
  }

  void find_entrants() {
    for (std::uint32_t number = 0; number < diff.changes.size(); ++number) {
      const HeadTable::Slot slot = diff.changes[number].slot;
      const Match match = matches.of(number);
      if (!match.found() || diff.prices.empty()) {
        continue;
      }
      PriceChange& change = prices_of(number);
      const std::string_view id = diff.heads.id(slot);
      const bool has_new_product =
          !diff.heads[slot].matched ||
          (change.is_renamed && job.store.records().head(feed.key, id).value().product != match.product);
      if (has_new_product) {
        change.before = {};
      }
      if (change.is_new || has_new_product || open.contains(id)) {
        entrants.push_back({feed.key, match.product, change.asking, number});
      }
    }
  }

  bool is_approved(Code code) const {
    return job.request.approval && job.request.approval->action == Action::approve &&
           std::ranges::count(job.request.approval->waived, code, &Reason::code) > 0;
  }

  void judge_offer(const Entrant& entrant) {
    const HeadTable::Slot slot = slot_of(entrant);
    const std::string_view id = diff.heads.id(slot);
    const auto before = open.find(id);
    const bool is_as_held =
        before != open.end() && before->second.product == entrant.product &&
        is_much_the_same(before->second.price, price_in_question(entrant.asking, before->second.prices));
    const Prices prices = implausible_prices(entrant.asking, entrant.market, job.shop.guards.implausible,
                                             is_as_held ? before->second.prices : Prices::none);
    const Money price = price_in_question(entrant.asking, prices);
    if (prices == Prices::none || holds.is_released(feed.key, id, entrant.product, price)) {
      return;
    }
    const HeadTable::Entry& entry = diff.heads[slot];
    const OpenHold hold{feed.key,
                        std::string(id),
                        entry.version,
                        std::string(entrant.product),
                        prices,
                        price,
                        is_as_held ? before->second.since : job.now};
    if (!is_as_held && !entry.withheld &&
        (is_approved(Code::price_off_market) ||
         (prices_of(entrant.number).is_jump && is_approved(Code::price_jump)))) {
      result.released_.push_back(hold);
      return;
    }
    result.opened_.push_back(hold);
    if (entry.stored == Presence::usable && !entry.withheld && before == open.end()) {
      diff.evidence.implausible.add_id(id);
    }
  }

  /// Only a price that newly leaves the market counts, so neither an approved shop nor a move of the market
  /// holds the feed.
  void count_if_off_market(const Entrant& entrant) {
    const Market& market = entrant.market;
    const Money price = entrant.asking.present();
    const int side = market.shops >= 2 ? market.side_of(price, off_market_limits) : 0;
    const std::string_view id = diff.heads.id(slot_of(entrant));
    if (side != 0 && market.side_of(prices_of(entrant.number).before, off_market_limits) != side &&
        !open.contains(id) && !is_return(entrant)) {
      (side < 0 ? diff.evidence.under_market : diff.evidence.over_market).add([&] {
        return fmt::format("{} at {} against {}", printable(id, 60), to_string(price),
                           to_string(side < 0 ? market.lowest : market.highest));
      });
    }
  }

  bool is_return(const Entrant& entrant) {
    auto current = prices_of(entrant.number).before.e4 > 0
                       ? job.store.records().current(feed.key, diff.heads.id(slot_of(entrant)))
                       : std::nullopt;
    Offer offer = current ? current->version.offer : Offer{};
    offer.price = entrant.asking.present();
    offer.sale.reset();
    return current && baselines.was_online_lately(current->version, offer);
  }

  bool has_market(std::string_view product, PriceBasis basis) {
    PriceRange range;
    holds.visit_prices(product, feed.key, job.now, [&](const ListedPrice& listed) {
      if (listed.basis == basis) {
        range.add(listed.feed, listed.price);
      }
      return range.without(feed.key).shops < 2;
    });
    return range.without(feed.key).shops >= 2;
  }

  /// Counts the shop's offers that two other shops have too, for as long as that can decide about a hold.
  void count_comparable() {
    const auto matters = [&] { return may_be_off_market(diff.evidence, job.shop.guards); };
    for (std::size_t number = 0; number < diff.changes.size() && matters(); ++number) {
      if (const Match match = matches.of(number); match.found()) {
        diff.evidence.comparable += has_market(match.product, prices_of(number).asking.basis) ? 1 : 0;
      }
    }
    if (!matters()) {
      return;
    }
    Version version;
    job.store.records().for_each_head(feed.key, [&](const Head& head) {
      const auto slot = head.match.found() && matters() ? diff.heads.find_loaded(head.id) : std::nullopt;
      if (head.match.found() && matters() && !(slot && diff.heads[*slot].needs_version()) &&
          job.store.records().load(head.version, version)) {
        diff.evidence.comparable +=
            has_market(head.match.product, basis_of(version.offer.currency, version.offer.condition)) ? 1 : 0;
      }
    });
  }

  void find_products_to_review() {
    if (feed.implausible != job.shop.guards.implausible) {
      std::ranges::transform(holds.all(feed.key), std::back_inserter(result.products_to_review_),
                             &OpenHold::product);
    }
    for (const Entrant& entrant : holds.has_any() ? std::span(entrants) : std::span<Entrant>()) {
      if (!holds.on_product(entrant.product).empty()) {
        result.products_to_review_.emplace_back(entrant.product);
      }
    }
  }
};

MarketCheck::MarketCheck(const ImportJob& job, const FeedState& feed, Diff& diff,
                         const OfferMatches& matches) {
  Evidence& evidence = diff.evidence;
  evidence.implausible = evidence.under_market = evidence.over_market = {};
  evidence.comparable = 0;

  Check check{*this, job, feed, diff, matches};
  check.load_holds();
  check.find_entrants();
  survey_markets(job.store, check.entrants, narrower(job.shop.guards.implausible, off_market_limits),
                 job.now);
  for (const Entrant& entrant : check.entrants) {
    check.judge_offer(entrant);
    check.count_if_off_market(entrant);
  }
  check.count_comparable();
  check.find_products_to_review();
}

std::vector<OpenHold> MarketCheck::holds() const {
  std::vector<OpenHold> all;
  std::ranges::merge(standing_, opened_, std::back_inserter(all), {}, &OpenHold::id, &OpenHold::id);
  return all;
}

void MarketCheck::write(Store& store, Time now) const {
  MarketHolds holds(store);
  for (const VersionId version : replaced_) {
    holds.close(version);
  }
  for (const OpenHold& hold : opened_) {
    holds.open(hold, false);
  }
  for (const OpenHold& hold : released_) {
    holds.release(hold.feed, hold.id, hold.product, hold.price);
  }
  review_holds_on(store, products_to_review_, now);
}

void warn_of_holds(Report& report, const std::vector<OpenHold>& holds) {
  std::erase_if(report.warnings,
                [](const Warning& warning) { return warning.code == Code::price_implausible; });
  for (const OpenHold& hold : holds) {
    add_warning(report.warnings, Code::price_implausible, 0, hold.id, to_string(hold.price));
  }
}

}  // namespace pricefeed
