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
  PriceChange& change_at(std::size_t number) const { return diff.prices[diff.changes[number].serial]; }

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
      PriceChange& change = change_at(number);
      const std::string_view id = diff.heads.id(slot);
      const bool has_new_product =
          !diff.heads[slot].matched ||
          (change.is_renamed && job.store.records().head(feed.key, id).value().product != match.product);
      change.is_renamed = has_new_product;
      if (has_new_product) {
        change.before = {};
        change.fresh = Prices::both;
      }
      // Another shop's commit may have opened or lifted a hold since the version was read.
      if (const auto hold = open.find(id); diff.heads[slot].fate == HeadTable::Fate::changed) {
        change.held =
            hold != open.end() && hold->second.product == match.product ? hold->second.prices : Prices::none;
      }
      if ((change.fresh | change.held) != Prices::none) {
        entrants.push_back({feed.key, match.product, change.asking, number});
      }
    }
  }

  /// Whether the operator has accepted the guard for which the feed would be held, by an approval or a
  /// waiver.
  bool is_accepted(Code code) const {
    const auto& approval = job.request.approval;
    const std::vector<Reason> reasons = judge_prices(diff.evidence, feed.offers, job.shop.guards);
    const auto reason = std::ranges::find(reasons, code, &Reason::code);
    return reason != reasons.end() &&
           ((approval && approval->action == Action::approve && is_covered_by(*reason, approval->waived)) ||
            is_covered_by(*reason, job.waivers()));
  }

  Prices implausible_prices_of(const Entrant& entrant) {
    const PriceChange& change = change_at(entrant.number);
    const std::string_view id = diff.heads.id(slot_of(entrant));
    const auto before = open.find(id);
    // With no other shop left, a hold is kept only for much the same price.
    const bool is_still_held =
        entrant.market.shops > 0 ||
        (before != open.end() &&
         is_much_the_same(before->second.price, price_in_question(entrant.asking, change.held)));
    const Prices prices = implausible_prices(entrant.asking, entrant.market, job.shop.guards.implausible,
                                             is_still_held ? change.held : Prices::none);
    return entrant.asking.where(prices & (change.fresh | change.held), [&](Money price) {
      const bool stays_held = before != open.end() && is_much_the_same(before->second.price, price);
      return !holds.is_released(feed.key, id, entrant.product, price) &&
             (stays_held || !is_return(entrant, price));
    });
  }

  /// Accepting a feed's prices releases those that are off the market as most of them are, and not a slip
  /// among them.
  void judge_offers() {
    const bool accepts_all = is_accepted(Code::price_off_market);
    const bool accepts_jumps = is_accepted(Code::price_jump);
    const auto is_covered = [&](const Entrant& entrant) {
      return entrant.market.shops >= 2 &&
             (accepts_all || (accepts_jumps && change_at(entrant.number).is_jump));
    };
    const auto share_of_market = [](const Entrant& entrant, Money price) {
      return static_cast<double>(price.e4) / static_cast<double>(entrant.market.lowest.e4);
    };
    std::vector<double> shares;
    for (const Entrant& entrant : entrants) {
      if (is_covered(entrant)) {
        shares.push_back(share_of_market(
            entrant, entrant.asking.sale.e4 > 0 ? entrant.asking.sale : entrant.asking.plain));
      }
    }
    std::ranges::sort(shares);

    for (const Entrant& entrant : entrants) {
      const HeadTable::Entry& entry = diff.heads[slot_of(entrant)];
      const std::string_view id = diff.heads.id(slot_of(entrant));
      const Prices prices = entrant.asking.where(implausible_prices_of(entrant), [&](Money price) {
        const double apart =
            is_covered(entrant) ? share_of_market(entrant, price) / shares[shares.size() / 2] : 0;
        if (apart > 0.2 && apart < 5 && !entry.withheld && !open.contains(id)) {
          result.released_.push_back(
              {feed.key, std::string(id), entry.version, std::string(entrant.product), Prices::none, price});
          return false;
        }
        return true;
      });
      if (prices != Prices::none) {
        withhold(entrant, prices);
      }
    }
  }

  void withhold(const Entrant& entrant, Prices prices) {
    const HeadTable::Entry& entry = diff.heads[slot_of(entrant)];
    const std::string_view id = diff.heads.id(slot_of(entrant));
    const Money price = price_in_question(entrant.asking, prices);
    const auto before = open.find(id);
    const Time since = before != open.end() && is_much_the_same(before->second.price, price)
                           ? before->second.since
                           : job.now;
    result.opened_.push_back(
        {feed.key, std::string(id), entry.version, std::string(entrant.product), prices, price, since});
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
    if (side != 0 && market.side_of(change_at(entrant.number).before, off_market_limits) != side &&
        !open.contains(id) && !is_return(entrant, price)) {
      (side < 0 ? diff.evidence.under_market : diff.evidence.over_market).add([&] {
        return fmt::format("{} at {} against {}", printable(id, 60), to_string(price),
                           to_string(side < 0 ? market.lowest : market.highest));
      });
    }
  }

  /// Whether the offer was online at that price lately, on the same product.
  bool is_return(const Entrant& entrant, Money price) {
    const auto current = change_at(entrant.number).is_renamed
                             ? std::nullopt
                             : job.store.records().current(feed.key, diff.heads.id(slot_of(entrant)));
    if (!current ||
        basis_of(current->version.offer.currency, current->version.offer.condition) != entrant.asking.basis) {
      return false;
    }
    Offer offer = current->version.offer;
    offer.price = price;
    offer.sale.reset();
    return baselines.was_online_lately(current->version, offer);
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
        diff.evidence.comparable += has_market(match.product, change_at(number).asking.basis) ? 1 : 0;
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
    const auto absurd =
        entrants.empty() ? decltype(holds.feeds_with_absurd_changes())() : holds.feeds_with_absurd_changes();
    for (const Entrant& entrant : entrants) {
      for (auto [one, end] = absurd.equal_range(entrant.product); one != end; ++one) {
        result.feeds_to_judge_again_.insert(one->second);
      }
    }
    result.feeds_to_judge_again_.erase(feed.key);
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
    check.count_if_off_market(entrant);
  }
  check.count_comparable();
  check.judge_offers();
  check.find_products_to_review();
}

std::vector<OpenHold> MarketCheck::holds() const {
  std::vector<OpenHold> all;
  std::ranges::merge(standing_, opened_, std::back_inserter(all), {}, &OpenHold::id, &OpenHold::id);
  return all;
}

void MarketCheck::write(Store& store, RunId run, Time now) const {
  MarketHolds holds(store);
  for (const VersionId version : replaced_) {
    holds.close(version);
  }
  for (const OpenHold& hold : opened_) {
    holds.open(hold, false);
  }
  for (const OpenHold& hold : released_) {
    holds.release(hold.feed, hold.id, hold.product, hold.price, run);
  }
  for (const FeedKey feed : feeds_to_judge_again_) {
    store.feeds().expire_verdict(feed);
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
