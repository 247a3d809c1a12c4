#include "import/stages/version_builder.hpp"

#include "import/catalog/catalog_impact.hpp"
#include "rules/match/consensus.hpp"
#include "rules/match/keys.hpp"
#include "rules/match/title.hpp"
#include "store/catalog/made_products.hpp"

namespace pricefeed {

using Fate = HeadTable::Fate;

VersionBuilder::VersionBuilder(const ImportJob& job, const FeedState& feed, HeadTable& heads, Diff& diff,
                               std::int64_t most_records)
    : job_(job),
      feed_(feed),
      heads_(heads),
      diff_(diff),
      keeps_words_(job.shop.accepts_titles() ||
                   (!job.shop.is_catalog() && job.store.decisions().has_any(feed.key))),
      has_made_products_(job.shop.is_catalog() && MadeProducts(job.store).has_any()),
      aliases_(job.shop.is_catalog() ? job.store.product_keys().brand_aliases() : ""),
      timeline_(job.store, feed, job.now) {
  diff.gaps = feed.gaps;
  placements_.feed = feed.key;
  placements_.now = job.now;
  if (!job.options.dry_run) {
    stager_.emplace(job.store, feed.key, most_records + heads.size());
  }
}

void VersionBuilder::take(Slot slot, const MappedRecord& record) {
  const HeadTable::Entry& entry = heads_[slot];
  const Offer& offer = record.mapped.offer;
  // The same values are no longer absurd once their sale has ended, or the settings allow them.
  if (!entry.needs_version() && !entry.is_absurd && entry.stored != Presence::lingering) {
    return;
  }
  Placement& placed = entry.needs_version() ? stage(slot, offer) : keep(slot, never);
  placed.line = static_cast<std::uint32_t>(record.line);
  placed.part = static_cast<std::uint16_t>(diff_.part);
  if (entry.needs_version() && !job_.shop.is_catalog()) {
    placed.keys = record.keys;
    placed.gtin_digits = static_cast<std::uint8_t>(record.keys.gtin != 0 ? offer.gtin.size() : 0);
    compare_words(placed, offer);
    compare_prices(placed, offer);
  }
}

void VersionBuilder::remove(Slot slot) {
  Offer tombstone;
  tombstone.id = heads_.id(slot);
  stage(slot, tombstone);
}

Placement& VersionBuilder::keep(Slot slot, Time lingers_until) {
  Placement& placed = placements_.add(job_.store.records().head(heads_.record(slot)));
  placed.lingers_until = lingers_until;
  placed.has_new_grace = placed.presence() != placed.was;
  return placed;
}

/// Such an offer keeps its page through any new title that agrees with the old one, since no other is misled.
static bool has_page_to_itself(Store& store, RecordNumber record) {
  const Head head = store.records().head(record);
  int offers = 0;
  if (is_grouped(head.match)) {
    store.records().for_each_on_product(
        head.product + head.last_product, [&](const Head&) { ++offers; }, 2);
  }
  return offers == 1;
}

void VersionBuilder::compare_words(Placement& placed, const Offer& offer) {
  const auto words_of = [](const Offer& one) {
    return std::tie(one.gtin, one.brand, one.mpn, one.title, one.content, one.variant);
  };
  Version before_removal;
  const Offer& before =
      placed.was == Presence::removed && job_.store.records().load(loaded_.previous, before_removal)
          ? before_removal.offer
          : loaded_.offer;
  const bool differs = placed.was != Presence::absent && words_of(before) != words_of(offer);
  placed.needs_match = keeps_words_ || differs || placed.was < Presence::lingering;
  const Size size = placed.needs_match ? size_of(offer) : Size{};
  placed.has_new_words = differs && (!is_same_article(article_of(before), article_of(offer)) ||
                                     fit_of(size_of(before), size) >= SizeFit::near);
  if (placed.has_new_words && has_page_to_itself(job_.store, placed.record)) {
    const std::array earlier{ShopDescription(0, article_of(before))};
    placed.has_new_words = Consensus(earlier).objection_to({0, article_of(offer)}).has_value();
  }
  if (!size.empty()) {
    placements_.sizes.push_back({placed.version, size});
  }
}

void VersionBuilder::compare_prices(Placement& placed, const Offer& offer) {
  const Time now = job_.now;
  const Terms& terms = placed.terms = Terms::of(offer);
  if (placed.was < Presence::lingering) {
    placed.is_repriced = true;
    return;
  }
  const Terms before = Terms::of(loaded_.offer);
  placed.is_repriced = !terms.asks_the_same_as(before) || terms.asked_from(now) != before.asked_from(now) ||
                       terms.at(now) != before.at(now);
  placed.is_jump = diff_.evidence.weigh_prices(loaded_, offer, now, [&] {
    timeline_.open(job_.store.records().head(placed.record).span);
    const Prices asked = terms.asked_from(now);
    return job_.request.rolls_back_to() || terms.where(asked, [&](Money price) {
      return timeline_.was_online_lately(price, terms);
    }) == asked;
  });
}

Placement& VersionBuilder::stage(Slot slot, const Offer& offer) {
  HeadTable::Entry& entry = heads_[slot];
  const bool has_version = entry.stored != Presence::absent &&
                           (loaded_.id == entry.version || job_.store.records().load(entry.version, loaded_));
  const bool removes = entry.fate == Fate::removed;
  const Offer* before = entry.fate == Fate::added ? nullptr : &loaded_.offer;
  const Offer* after = removes ? nullptr : &offer;
  const bool adopts = has_made_products_ && MadeProducts(job_.store).find(offer.id);
  diff_.count(entry.fate);
  diff_.gaps.count(adopts ? nullptr : before, -1);
  diff_.gaps.count(after, 1);
  diff_.digest += hash_of(offer.id, removes ? 0 : entry.digest);
  if (entry.fate == Fate::changed) {
    diff_.evidence.weigh_fields(loaded_.offer, offer);
  }
  if (job_.shop.is_catalog()) {
    note_product_change(diff_.catalog_changes, aliases_, before, offer, removes,
                        adopts ? KeyOwner::made : KeyOwner::catalog);
  }
  if (adopts) {
    diff_.catalog_changes.adopted.push_back(offer.id);
  }
  if (job_.options.observe_change) {
    job_.options.observe_change(before, after);
  }
  placements_.has_variants = placements_.has_variants || !offer.variant_group.empty();
  if (keeps_words_) {
    const auto word = [&](std::string_view text) {
      return placements_.texts.add(text.substr(0, UINT16_MAX));
    };
    placements_.words.push_back({word(offer.brand), word(offer.title), word(offer.mpn)});
  }
  entry.version = stager_ ? stager_->add(offer, has_version ? &loaded_ : nullptr, removes) : staged_ + 1;
  placements_.first_version = entry.version - staged_++;
  return heads_.place_version(slot, placements_);
}

void VersionBuilder::finish() {
  for (const auto& [slot, deadline] : heads_.deadlines) {
    if (heads_[slot].fate == Fate::unreadable) {
      diff_.valid_until = std::min(diff_.valid_until, deadline);
      heads_[slot].stored == Presence::usable ? void(keep(slot, deadline)) : void();
    }
  }
  if (heads_.extent() == Extent::delta) {  // The count is of the whole shop all the same.
    diff_.counts.offers += feed_.offers;
    for (Slot slot = 0; slot < heads_.size(); ++slot) {
      diff_.counts.offers -= heads_[slot].stored == Presence::usable ? 1 : 0;
      if (!heads_[slot].needs_version() && heads_[slot].fate != Fate::unreadable) {
        diff_.reasserted.emplace_back(heads_.id(slot));
      }
    }
  }
  diff_.evidence.offers = diff_.counts.offers;
  heads_.sort(placements_);
  if (job_.shop.is_catalog()) {
    complete_changes(job_.store, diff_.catalog_changes);
  }
  if (stager_) {
    stager_->finish();
    placements_.batch = stager_->batch();
  }
}

}  // namespace pricefeed
