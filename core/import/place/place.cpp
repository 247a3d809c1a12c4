#include "import/place/place.hpp"

#include <algorithm>
#include <vector>

#include "import/place/markets.hpp"
#include "import/place/matching.hpp"
#include "rules/guard/price_policy.hpp"
#include "store/market/price_bands.hpp"
#include "store/market/released_prices.hpp"
#include "store/records/record_writer.hpp"
#include "store/records/stream.hpp"
#include "store/records/timeline.hpp"

namespace pricefeed {
namespace {

/// Decides, for offers that have their products, which of their prices go online.
class PriceJudge {
 public:
  PriceJudge(Store& store, Placements& offers, const PlacingRules& rules)
      : store_(store),
        offers_(offers),
        rules_(rules),
        now_(offers.now),
        shop_(offers.feed != 0 ? store.feeds().at(offers.feed) : FeedState{}),
        limits_(rules.guards != nullptr ? rules.guards->implausible : shop_.implausible),
        has_market_(store.feeds().count_shops() + (offers.feed == 0 ? 1 : 0) >= 3),
        blocked_ids_(store.overrides().blocked_ids(offers.feed)),
        timeline_(store, shop_, now_, rules.rolls_back_to),
        markets_(store, now_),
        bands_(store) {}

  /// Judges the offers that `is_wanted` picks.
  template <class IsWanted>
  void judge(const IsWanted& is_wanted) {
    std::vector<Placement*> unclear;
    for (Placement& offer : offers_.records) {
      if (is_wanted(offer.record)) {
        throw_if_stopped(rules_.stop);
        judge_alone(offer);
        if (needs_market(offer)) {
          unclear.push_back(&offer);
        }
      }
    }
    judge_by_markets(unclear);

    LargeArray<Placements::NewSpan> spans;
    const Placements::NewSpan* planned = offers_.spans.begin();
    for (Placement& offer : offers_.records) {
      for (; planned != offers_.spans.end() && planned->record == offer.record; ++planned) {
        is_wanted(offer.record) ? void() : spans.push_back(*planned);
      }
      if (is_wanted(offer.record)) {
        plan_spans(offer, spans);
      }
    }
    offers_.spans = std::move(spans);
    offers_.placed_at = Stream(store_).last_position(std::nullopt);
  }

 private:
  /// Does all that takes no look at the other shops.
  void judge_alone(Placement& offer) {
    const Head head = offer.was != Presence::absent ? store_.records().head(offer.record) : Head{};
    // To leave the feed for a round ends no hold.
    const bool reads_version = offer.was != Presence::absent &&
                               (!offer.has_new_version || !head.digest || any(head.offline.withheld()));
    const Version last = reads_version ? store_.records().last_live_version(head) : Version{};
    if (!offer.has_new_version) {
      offer.digest = head.digest.value_or(0);
      offer.keys = head.keys;
      offer.gtin_digits = head.gtin_digits;
      offer.terms = head.digest ? Terms::of(last.offer) : Terms{};
      offer.lingers_until = offer.has_new_grace ? offer.lingers_until : head.lingers_until.value_or(never);
    }
    compare_with_head(offer, head);

    Hold hold = offer.is_removed ? Hold{} : rules_.restored_hold.value_or(last.hold);
    hold.implausible = offer.has_new_product || (rules_.rolls_back_to && offer.is_repriced)
                           ? Prices::none
                           : hold.implausible;
    if (!offer.is_removed) {
      judge_by_last_price(offer, head, hold);
    }
    offer.trial = trial_of(offer, head, any(last.hold.absurd) && !any(hold.absurd));
    set_hold(offer, hold);
  }

  void compare_with_head(Placement& offer, const Head& head) {
    const std::string& product = head.digest ? head.product : head.last_product;
    if (!offer.needs_match || offer.is_removed) {
      offer.match = head.match;
      offer.product = offers_.texts.add(product);
    }
    offer.was_offline = head.offline;
    offer.was_matched = !head.product.empty();
    offer.last_span = head.span;
    offer.drops_spans = false;
    offer.leaves_market = false;
    if (!rules_.rolls_back_to && offer.was != Presence::absent && offer.keys.gtin != 0 &&
        offer.keys.gtin != head.keys.gtin) {
      const MatchKey before = head.keys.gtin != 0 ? head.keys.gtin : store_.records().last_gtin(head.version);
      offer.is_new_article = before != 0 && before != offer.keys.gtin;
    }
    offer.has_new_product = offers_.product_of(offer) != product;
    offer.has_new_match =
        !offer.is_removed && (offer.has_new_product || offer.match != head.match || offer.keys != head.keys ||
                              offer.gtin_digits != head.gtin_digits);
    // A pin that a person confirms looks the same, but begins to teach.
    offer.looks_changed = offer.has_new_product || name_of(offer.match) != name_of(head.match) ||
                          (offer.match == MatchKind::bulk_pin) != (head.match == MatchKind::bulk_pin) ||
                          offer.lingers_until != ShortTime(head.lingers_until.value_or(never));
  }

  Trial trial_of(const Placement& offer, const Head& head, bool is_believed_again) const {
    const Time until = now_ + Trial::length;
    if (offer.is_removed && offer.has_new_version) {
      const bool was_witness = !head.offline.is_blocked() && !any(head.offline.absurd()) &&
                               head.lingers_until.value_or(never) > now_;
      return was_witness && !rules_.rolls_back_to ? Trial{until} : Trial{};
    }
    const bool is_newly_matched = offer.has_new_product && offer.was != Presence::absent;
    return !offer.is_removed && (offer.is_repriced || offer.has_new_product || is_believed_again)
               ? Trial{until, is_newly_matched || (head.trial.is_newly_matched && head.trial.lasts_at(now_))}
               : head.trial;
  }

  void set_hold(Placement& offer, const Hold& hold) {
    offer.offline = Offline::of(
        hold, !offer.is_removed && std::ranges::binary_search(blocked_ids_, offers_.id_of(offer)));
    if (any(hold.prices())) {
      offers_.holds[offer.record] = hold;
    } else {
      offers_.holds.erase(offer.record);
    }
  }

  void judge_by_last_price(const Placement& offer, const Head& head, Hold& hold) {
    const bool was_absurd = any(hold.absurd);
    if (rules_.guards != nullptr && (offer.is_repriced || was_absurd || rules_.rolls_back_to)) {
      const Hold found =
          rules_.releases_jumps && !was_absurd ? Hold{} : hold_by_last_price(offer, head, hold);
      hold.absurd = found.absurd;
      hold.last_published = found.last_published;
      hold.since = any(found.absurd) && (!was_absurd || offer.is_repriced) ? now_ : hold.since;
    }
    if (any(hold.absurd) && (any(offer.released) || is_a_correction(offer, hold.last_published))) {
      hold.absurd = Prices::none;
    }
  }

  Hold hold_by_last_price(const Placement& offer, const Head& head, const Hold& before) {
    const Terms& terms = offer.terms;
    PriceBaseline baseline{timeline_.open(head.span).last_published(terms.currency)};
    if (!baseline.last_published && any(before.absurd)) {  // Another currency makes no jump believable.
      baseline.last_published = before.last_published;
    }
    const auto verdict = [&] { return hold_for(terms, baseline, now_, *rules_.guards); };
    if (!any(verdict().absurd) || offer.was == Presence::absent) {
      return verdict();
    }
    // Only now is it worth reading what has been let through before.
    const Terms last =
        rules_.rolls_back_to ? terms : Terms::of(store_.records().last_live_version(head).offer);
    if (last.currency == terms.currency && !any(before.absurd)) {
      const bool is_plain_believed =
          rules_.rolls_back_to ? terms.applying_at(now_) == Prices::sale : !any(before.implausible);
      baseline.accepted_plain = is_plain_believed ? std::optional(last.price) : std::nullopt;
      baseline.accepted_sale = !rules_.rolls_back_to && any(last.asked_from(now_) & Prices::sale)
                                   ? std::optional(last.sale_price)
                                   : std::nullopt;
    }
    if (verdict().absurd == Prices::both && timeline_.was_online_lately(terms.price, terms)) {
      baseline.last_published = terms.price;
    }
    return verdict().absurd == Prices::sale && timeline_.was_online_lately(terms.sale_price, terms)
               ? Hold{}
               : verdict();
  }

  /// Whether the other shops' prices speak against the last published price, and not against the new ones.
  bool is_a_correction(const Placement& offer, Money last_published) {
    if (!has_market_ || !offer.is_matched()) {
      return false;
    }
    const Market market =
        markets_.without(offers_.product_of(offer), offer.record).facing(offers_.feed, offer.terms.basis);
    return market.shops >= 2 && market.side_of(last_published, off_market_limits) != 0 &&
           !any(market.far_prices(offer.terms, off_market_limits, now_));
  }

  bool needs_market(const Placement& offer) {
    return offer.is_matched() && (any(offer.offline.implausible()) ||
                                  (has_market_ && offer.trial.lasts_at(now_) &&
                                   bands_.may_be_far(offers_.product_of(offer), offer.terms, limits_)));
  }

  void judge_by_markets(std::vector<Placement*>& offers) {
    const auto product_of = [&](const Placement* offer) { return offers_.product_of(*offer); };
    std::ranges::stable_sort(offers, {}, product_of);
    for (auto begin = offers.begin(); begin != offers.end();) {
      throw_if_stopped(rules_.stop);
      const std::span group(
          begin, std::ranges::upper_bound(begin, offers.end(), product_of(*begin), {}, product_of));
      ProductMarket market = markets_.with(product_of(*begin), group);
      for (Placement* offer : group) {
        judge_by_market(*offer, market);
      }
      begin += std::ssize(group);
    }
  }

  bool is_newly_off_market(const Placement& offer, const Market& market) {
    const int side = market.side_of(offer.terms.at(now_), off_market_limits);
    if (side == 0 || !offer.has_new_version || offer.has_new_product || !offer.is_repriced) {
      return side != 0 && offer.has_new_version && offer.has_new_product;
    }
    const auto before = timeline_.open(offer.last_span).last_published(offer.terms.currency);
    return market.side_of(before.value_or(Money{}), off_market_limits) != side;
  }

  void judge_by_market(Placement& offer, ProductMarket& product) {
    const Terms& terms = offer.terms;
    const Market market = product.facing(offers_.feed, terms.basis);
    Hold hold = any(offer.offline.withheld()) ? offers_.holds.at(offer.record) : Hold{};
    const Prices held = hold.implausible;
    const auto stays_held = [&](Money price) { return any(held) && is_much_the_same(hold.price, price); };
    const auto is_a_return = [&](Money price) {
      return !offer.trial.is_newly_matched &&
             timeline_.open(offer.last_span).was_online_lately(price, terms, true);
    };
    Prices far = market.far_prices(terms, limits_, now_) & (offer.trial.lasts_at(now_) ? Prices::both : held);
    if (market.shops < 2) {
      // A hold outlasts its witnesses. Only a new one goes when they turn out to belong to other products.
      const bool lasts =
          any(held) && (now_ - hold.since >= Trial::length || product.silenced_at() >= hold.since);
      far = !lasts                                       ? Prices::none
            : market.shops > 0                           ? far & held
            : stays_held(terms.amount_among(held, now_)) ? held & terms.asked_from(now_)
                                                         : Prices::none;
    } else if (!any(held) && is_newly_off_market(offer, market) && !is_a_return(terms.at(now_))) {
      offer.leaves_market = true;
    }
    const Prices unexcused = terms.where(far & held, stays_held) | terms.where(far, std::not_fn(is_a_return));
    const Prices implausible = terms.where(unexcused & ~offer.released, [&](Money price) {
      return !ReleasedPrices(store_).covers(offers_.feed, offers_.id_of(offer), offers_.product_of(offer),
                                            price, timeline_.rollbacks());
    });

    if (any(implausible)) {
      const Money price = terms.amount_among(implausible, now_);
      // A new hold is later than any silence. Else it would take its offer's say, and reviews could go in
      // circles.
      const Time start = now_ + Seconds(product.silenced_at() >= now_ ? 1 : 0);
      hold.since = stays_held(price) || market.shops < 2 ? hold.since : start;
      hold.price = price;
    }
    if (any(held & ~implausible & terms.asked_from(now_))) {  // The next shop may speak against it again.
      offer.trial.until = now_ + Trial::length;
    }
    hold.implausible = implausible;
    set_hold(offer, hold);
  }

  void plan_spans(Placement& offer, LargeArray<Placements::NewSpan>& spans) {
    offer.belongs_to_run = offer.has_new_version || offer.offline.absurd() != offer.was_offline.absurd() ||
                           (rules_.rolls_back_to && timeline_.open(offer.last_span).ends_undone());
    offer.looks_changed = offer.looks_changed || offer.offline != offer.was_offline;
    const bool may_differ = offer.belongs_to_run || offer.offline != offer.was_offline ||
                            offer.has_new_grace || rules_.ends_expiry || rules_.rolls_back_to;
    if (offer.was == Presence::absent || !may_differ) {
      return;
    }
    const RunId run = offer.has_new_version ? 0 : store_.records().commit_of(offer.version).run;
    for (const Span& span : timeline_.open(offer.last_span).extend(offer, run)) {
      spans.push_back({offer.record, span});
      offer.looks_changed = true;
    }
    offer.drops_spans = offer.last_span != timeline_.last_kept();
    offer.looks_changed = offer.looks_changed || offer.drops_spans;
    offer.last_span = timeline_.last_kept();
  }

  Store& store_;
  Placements& offers_;
  const PlacingRules& rules_;
  Time now_;
  FeedState shop_;
  MarketLimits limits_;
  bool has_market_;
  std::vector<std::string> blocked_ids_;
  Timeline timeline_;
  Markets markets_;
  PriceBands bands_;
};

}  // namespace

void place(Store& store, Placements& offers, const PlacingRules& rules) {
  match_offers(store, offers, rules);
  place_again(store, offers, rules);
}

void place_again(Store& store, Placements& offers, const PlacingRules& rules) {
  PriceJudge(store, offers, rules).judge([](RecordNumber) { return true; });
}

bool commit_placements(Store& store, Placements& offers, const PlacingRules& rules, RunId run,
                       std::optional<Time> stamp) {
  if (const auto overtaken = Stream(store).touched_after(offers.feed, offers.placed_at); !overtaken.empty()) {
    PriceJudge(store, offers, rules).judge([&](RecordNumber record) {
      return std::ranges::binary_search(overtaken, record);
    });
  }
  for (const std::string& id : offers.lapsed_pins) {
    store.decisions().lapse_pin_of(offers.feed, id, "the shop has since used its id for another article");
  }
  for (const Placement& offer : offers.records) {
    for (const Prices one : {Prices::plain, Prices::sale}) {
      if (any(offer.released & one) && offer.is_matched()) {
        ReleasedPrices(store).add(offers.feed, offers.id_of(offer), offers.product_of(offer),
                                  offer.terms.amount(one), run);
      }
    }
    if (offer.offline.absurd() != offer.was_offline.absurd() && !offer.has_new_version) {
      store.feeds().expire_verdict(offers.feed);  // Its report warns of this price.
    }
  }
  return RecordWriter(store).write(offers, run, stamp);
}

}  // namespace pricefeed
