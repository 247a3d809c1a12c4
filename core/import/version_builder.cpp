#include "import/version_builder.hpp"

#include <algorithm>

#include "catalog/catalog_impact.hpp"
#include "catalog/offer_matcher.hpp"
#include "market/market_survey.hpp"
#include "match/keys.hpp"
#include "store/made_products.hpp"

namespace pricefeed {

static void sort_by_id(LargeArray<Change>& changes, const HeadTable& heads) {
  std::string_view shared = changes.empty() ? "" : heads.id(changes[0].slot);
  for (const Change& change : changes) {
    shared = {shared.begin(), std::ranges::mismatch(shared, heads.id(change.slot)).in1};
  }
  for (Change& change : changes) {
    const std::string_view rest = heads.id(change.slot).substr(shared.size());
    for (std::size_t at = 0; at < sizeof change.sort_key; ++at) {
      change.sort_key = change.sort_key << 8 | (at < rest.size() ? static_cast<unsigned char>(rest[at]) : 0U);
    }
  }
  std::ranges::sort(changes, [&](const Change& one, const Change& other) {
    return one.sort_key != other.sort_key ? one.sort_key < other.sort_key
                                          : heads.id(one.slot) < heads.id(other.slot);
  });
}

using Fate = HeadTable::Fate;

VersionBuilder::VersionBuilder(const ImportJob& job, const FeedState& feed, Diff& diff,
                               std::int64_t most_records, bool releases_prices)
    : job_(job),
      feed_(feed),
      diff_(diff),
      releases_prices_(releases_prices),
      keeps_articles_(job.shop.accepts_titles() ||
                      (!job.shop.is_catalog() && job.store.decisions().has_any(feed.key))),
      has_made_products_(job.shop.is_catalog() && MadeProducts(job.store).has_any()),
      has_market_(!job.shop.is_catalog() && job.store.feeds().has_two_shops_beside(feed.key)),
      aliases_(job.shop.is_catalog() ? job.store.product_keys().brand_aliases() : ""),
      baselines_(job.store, feed, job.now),
      timeline_(job.store, feed) {
  if (const auto* past = std::get_if<from::PastRun>(&job.request.start)) {
    timeline_.skip_runs_after(past->run);
  }
  diff.gaps = feed.gaps;
  if (!job.options.dry_run) {
    stager_.emplace(job.store, feed.key, most_records + diff.heads.size());
  }
}

void VersionBuilder::take(Slot slot, const MappedRecord& record) {
  const HeadTable::Entry& entry = diff_.heads[slot];
  const Offer& offer = record.mapped.offer;
  // The same values are no longer withheld once their sale has ended, or the settings allow them.
  if (entry.needs_version() || entry.withheld) {
    load_current(slot);
    stage_if_different(slot, offer, record.keys, judge_prices(slot, offer));
  }
  if (entry.withheld) {
    add_warning(diff_.warnings, Code::price_withheld, record.line, offer.id,
                to_string(lowest_price(offer, job_.now)), diff_.part);
    if (offer.sale && offer.sale->end > job_.now) {
      diff_.valid_until = std::min(diff_.valid_until, *offer.sale->end);
    }
  }
}

void VersionBuilder::restore(Slot slot, Version& current, const Version& past) {
  if (const HeadTable::Entry& entry = diff_.heads[slot];
      entry.needs_version() || entry.withheld || past.hold) {
    std::swap(loaded_, current);
    current_ = &loaded_;
    timeline_.note_loaded(&past);
    stage_if_different(slot, past.offer, job_.shop.is_catalog() ? MatchKeys{} : keys_of_offer(past.offer),
                       past.hold);
    timeline_.note_loaded(nullptr);
    if (has_market_ && entry.needs_version()) {  // What was online then goes online again.
      diff_.prices[diff_.prices.size() - 1].fresh =
          past.has_open_market_hold() ? past.market_hold->prices : Prices::none;
    }
  }
}

void VersionBuilder::remove(Slot slot) {
  Offer tombstone;
  tombstone.id = diff_.heads.id(slot);
  load_current(slot);
  stage(slot, tombstone, {}, std::nullopt);
}

void VersionBuilder::load_current(Slot slot) {
  const HeadTable::Entry& entry = diff_.heads[slot];
  const bool is_there = entry.stored != Presence::absent &&
                        (loaded_.id == entry.version || job_.store.records().load(entry.version, loaded_));
  current_ = is_there ? &loaded_ : nullptr;
}

std::optional<PriceHold> VersionBuilder::judge_prices(Slot slot, const Offer& offer) {
  if (job_.shop.is_catalog()) {
    return std::nullopt;
  }
  const PriceBaseline baseline =
      current_ != nullptr ? baselines_.of(*current_, diff_.heads.lingers_until(slot), offer.currency)
                          : PriceBaseline{};
  const auto hold = releases_prices_ && !baseline.is_withheld
                        ? std::nullopt
                        : hold_for(offer, baseline, job_.now, job_.shop.guards);
  const bool is_repriced = hold && current_ != nullptr &&
                           (current_->deleted || current_->offer.price != offer.price ||
                            lowest_price(current_->offer, job_.now) != lowest_price(offer, job_.now));
  return (is_repriced && baselines_.was_online_lately(*current_, offer)) ||
                 (hold && is_a_correction(offer, *hold))
             ? std::nullopt
             : hold;
}

/// Whether the other shops' prices speak against the last published price, and not against the new one.
bool VersionBuilder::is_a_correction(const Offer& offer, const PriceHold& hold) {
  const auto head = has_market_ ? job_.store.records().head(feed_.key, offer.id) : std::nullopt;
  if (!head) {
    return false;
  }
  const MatchKeys keys = keys_of_offer(offer);
  const std::string product(head->keys == keys
                                ? std::string_view(head->product)
                                : products_for(
                                      job_.store, 1, [&](std::size_t) { return keys; }, nullptr)
                                      .match(keys)
                                      .product);
  const Asking asking = Asking::of(offer, job_.now);
  const Market market = market_of(job_.store, feed_.key, product, asking.basis, job_.now);
  return market.shops >= 2 && market.side_of(hold.last_published, off_market_limits) != 0 &&
         implausible_prices(asking, market, off_market_limits, Prices::none) == Prices::none;
}

PriceChange VersionBuilder::price_change(Slot slot, const Offer& offer, bool is_jump) {
  PriceChange change{.asking = Asking::of(offer, job_.now), .is_jump = is_jump};
  const Fate fate = diff_.heads[slot].fate;
  Version earlier;
  // To leave the feed for a round ends no hold.
  const Version* last =
      fate == Fate::changed ? &loaded_
      : fate == Fate::added && current_ != nullptr && job_.store.records().load(current_->previous, earlier)
          ? &earlier
          : nullptr;
  change.held = last != nullptr && last->has_open_market_hold() ? last->market_hold->prices : Prices::none;
  if (fate != Fate::changed) {
    return change;
  }
  const Asking before = Asking::of(loaded_.offer, job_.now);
  const auto identity = [](const Offer& one) { return std::tie(one.gtin, one.brand, one.mpn, one.title); };
  change.before =
      before.basis == change.asking.basis && !loaded_.is_withheld_at(job_.now) ? before.present() : Money{};
  change.fresh = loaded_.hold ? Prices::both : change.asking.new_since(before);
  change.is_renamed = identity(loaded_.offer) != identity(offer);
  return change;
}

void VersionBuilder::stage_if_different(Slot slot, const Offer& offer, MatchKeys keys,
                                        std::optional<PriceHold> hold) {
  HeadTable::Entry& entry = diff_.heads[slot];
  if (!entry.needs_version()) {
    if (hold && loaded_.hold && hold->is_for_sale == loaded_.hold->is_for_sale) {
      return;
    }
    entry.fate = Fate::changed;
    diff_.evidence.last_record_differs = true;
  }
  stage(slot, offer, keys, hold);
}

void VersionBuilder::stage(Slot slot, const Offer& offer, MatchKeys keys, std::optional<PriceHold> hold) {
  HeadTable::Entry& entry = diff_.heads[slot];
  const bool removes = entry.fate == Fate::removed;
  const Offer* before = entry.fate == Fate::added ? nullptr : &loaded_.offer;
  const Offer* after = removes ? nullptr : &offer;
  const bool adopts = has_made_products_ && MadeProducts(job_.store).find(offer.id);
  diff_.gaps.count(adopts ? nullptr : before, -1);
  diff_.gaps.count(after, 1);
  diff_.digest += hash_of(offer.id, removes ? 0 : entry.digest);
  if (hold && !entry.withheld && entry.stored == Presence::usable) {
    diff_.evidence.withheld.add_id(offer.id);
  }
  bool is_jump = false;
  if (entry.fate == Fate::changed) {
    diff_.evidence.weigh_fields(loaded_.offer, offer);
    is_jump = diff_.evidence.weigh_prices(loaded_, offer, job_.now, [&] {
      return std::holds_alternative<from::PastRun>(job_.request.start) ||
             baselines_.was_online_lately(loaded_, offer);
    });
  }
  if (has_market_) {
    diff_.prices.push_back(price_change(slot, offer, is_jump));
  }
  if (job_.shop.is_catalog()) {
    note_product_change(diff_.catalog_changes, aliases_, before, offer, removes,
                        adopts ? KeyOwner::made : KeyOwner::catalog);
  }
  if (adopts) {
    diff_.catalog_changes.adopted.push_back(offer.id);
  }
  if (job_.options.observe_change) {
    job_.options.observe_change(before, after, hold.has_value());
  }
  entry.withheld = hold.has_value();
  entry.gtin_digits = static_cast<std::uint8_t>(keys.gtin != 0 ? offer.gtin.size() : 0);
  entry.version = stager_
                      ? stager_->add(offer, current_, removes, hold,
                                     removes || job_.shop.is_catalog()
                                         ? PriceContext{}
                                         : timeline_.context_of(offer, hold, current_,
                                                                diff_.heads.lingers_until(slot), job_.now))
                      : 0;
  diff_.changes.push_back({slot, static_cast<std::uint32_t>(diff_.changes.size()), keys});
  if (keeps_articles_) {
    diff_.articles.add(offer, job_.now);
  }
}

void VersionBuilder::finish() {
  const HeadTable& heads = diff_.heads;
  std::int64_t unmentioned = feed_.offers;
  std::int64_t withheld = job_.store.records().count_withheld(feed_.key) - heads.withheld_as_stored();
  for (Slot slot = 0; slot < heads.size(); ++slot) {
    unmentioned -= heads[slot].stored == Presence::usable ? 1 : 0;
    withheld += heads[slot].withheld && heads[slot].is_claimed() ? 1 : 0;
    count_fate(diff_.counts, heads[slot].fate);
  }
  // These are the numbers for the whole shop, also after a delta.
  diff_.evidence.offers = diff_.counts.offers += heads.extent() == Extent::delta ? unmentioned : 0;
  diff_.evidence.shown = diff_.counts.offers - withheld;
  sort_by_id(diff_.changes, heads);
  if (job_.shop.is_catalog()) {
    complete_changes(job_.store, diff_.catalog_changes);
  }
  if (stager_) {
    stager_->finish();
    diff_.batch = stager_->batch();
  }
}

}  // namespace pricefeed
