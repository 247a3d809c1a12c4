#include "import/stages/market_evidence.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "import/place/markets.hpp"
#include "rules/guard/guards.hpp"

namespace pricefeed {

namespace {

double ratio_of(Money price, Money other) {
  return static_cast<double>(price.e4) / static_cast<double>(other.e4);
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 1 : values[values.size() / 2];
}

class FeedMarkets {
 public:
  FeedMarkets(const ImportJob& job, const Placements& offers, std::int64_t most_per_product = INT64_MAX)
      : offers_(offers), markets_(job.store, job.now, most_per_product) {}

  Market facing(std::string_view product, PriceBasis basis) {
    return markets_.open(product).facing(offers_.feed, basis);
  }
  Market facing(const Placement& offer) { return facing(offers_.product_of(offer), offer.terms.basis); }

  std::string example(const Placement& offer, Money other) const {
    return fmt::format("{} at {} against {}", printable(offers_.id_of(offer), 60),
                       to_string(offer.terms.at(offers_.now)), to_string(other));
  }

  /// Of some hundreds of the wanted offers, visits those that two other shops have too, until `visit` returns
  /// false.
  template <class IsWanted, class Visit>
  void sample(const IsWanted& is_wanted, const Visit& visit) {
    const auto counts = [&](const Placement& offer) { return offer.is_matched() && is_wanted(offer); };
    const std::int64_t step = std::ranges::count_if(offers_.records, counts) / 500 + 1;
    std::int64_t seen = 0;
    for (const Placement& offer : offers_.records) {
      if (const Market market = counts(offer) && seen++ % step == 0 ? facing(offer) : Market{};
          market.shops >= 2 && !visit(offer, market)) {
        return;
      }
    }
  }

 private:
  const Placements& offers_;
  Markets markets_;
};

/// Counts the shop's offers that two other shops have too, for as long as that can decide about a hold.
void count_comparable(const ImportJob& job, const Placements& offers, FeedMarkets& markets,
                      Evidence& evidence) {
  const auto matters = [&] { return may_be_off_market(evidence, job.shop.guards); };
  for (const Placement* offer = offers.records.begin(); offer != offers.records.end() && matters(); ++offer) {
    evidence.comparable += offer->is_matched() && markets.facing(*offer).shops >= 2 ? 1 : 0;
  }
  if (matters()) {
    job.store.records().for_each_head(offers.feed, [&](const Head& head) {
      if (!head.product.empty() && matters() && !offers.has(head.record)) {
        evidence.comparable +=
            markets.facing(head.product, Terms::of(job.store.records().last_live_version(head).offer).basis)
                        .shops >= 2
                ? 1
                : 0;
      }
    });
  }
}

/// Standard VAT rates run from 17% to 27%, and shops' prices scatter around each other.
void weigh_missing_vat(const ImportJob& job, const Placements& offers, Evidence& evidence) {
  constexpr int enough_for_a_usual_price = 40;
  FeedMarkets markets(job, offers, enough_for_a_usual_price);
  std::vector<double> ratios;
  Tally under;
  const auto misses = [&] { return std::ssize(ratios) - under.count; };
  markets.sample(
      [](const Placement&) { return true; },
      [&](const Placement& offer, const Market& market) {
        if (const double ratio = ratios.emplace_back(ratio_of(market.usual, offer.terms.at(job.now)));
            ratio > 1.10 && ratio < 1.40) {
          under.add([&] { return markets.example(offer, market.usual); });
        }
        return 100 * misses() < 400 + 15 * std::ssize(ratios);
      });
  if (const double median = median_of(ratios);
      100 * misses() <= 15 * std::ssize(ratios) && median > 1.15 && median < 1.29) {
    evidence.under_by_vat = under;
    evidence.sampled = std::ssize(ratios);
  }
}

}  // namespace

void weigh_market(const ImportJob& job, const Placements& offers, bool is_new_shop, Evidence& evidence) {
  FeedMarkets markets(job, offers);
  for (const Placement& offer : offers.records) {
    if (offer.leaves_market) {
      const Market market = markets.facing(offer);
      const bool is_under = offer.terms.at(job.now) < market.usual;
      (is_under ? evidence.under_market : evidence.over_market).add([&] {
        return markets.example(offer, is_under ? market.lowest : market.highest);
      });
    }
  }
  count_comparable(job, offers, markets, evidence);
  if (is_new_shop && job.store.feeds().count_shops() >= 2) {
    weigh_missing_vat(job, offers, evidence);
  }
}

bool release_accepted_prices(const ImportJob& job, Placements& offers, std::span<const Reason> reasons) {
  const auto is_accepted = [&](Code code) {
    const auto reason = std::ranges::find(reasons, code, &Reason::code);
    return reason != reasons.end() && (job.approves(*reason) || is_covered_by(*reason, job.waivers()));
  };
  const auto is_covered = [all = is_accepted(Code::price_off_market),
                           jumps = is_accepted(Code::price_jump)](const Placement& offer) {
    return (all && (offer.is_repriced || offer.has_new_product)) || (jumps && offer.is_jump);
  };
  FeedMarkets markets(job, offers);
  std::vector<double> shares;
  markets.sample(is_covered, [&](const Placement& offer, const Market& market) {
    shares.push_back(ratio_of(offer.terms.lowest_from(job.now), market.usual));
    return true;
  });
  const double usual_share = median_of(shares);
  bool has_released = false;
  for (Placement& offer : offers.records) {
    if (is_covered(offer) && any(offer.offline.implausible()) &&
        !any(offer.offline.absurd() | offer.was_offline.implausible())) {
      offer.released = offer.terms.where(offer.offline.implausible(), [&](Money price) {
        const double apart = ratio_of(price, markets.facing(offer).usual) / usual_share;
        return apart > 0.2 && apart < 5;
      });
      has_released = has_released || any(offer.released);
    }
  }
  return has_released;
}

}  // namespace pricefeed
