#include "import/diff.hpp"

#include <algorithm>

#include "import/baselines.hpp"
#include "import/product_change.hpp"
#include "match/keys.hpp"

namespace pricefeed {
namespace {

using Fate = Ledger::Fate;
using Slot = Ledger::Slot;
using Stored = Ledger::Stored;

class Differ {
 public:
  /// It is given at most `most_records`.
  Differ(Store& store, const FeedState& state, const ShopSettings& shop, const ImportOptions& options,
         Time now, std::int64_t most_records, bool releases_prices,
         Ledger::Extent extent = Ledger::Extent::whole)
      : store_(store),
        state_(state),
        shop_(shop),
        observe_change_(options.observe_change),
        now_(now),
        releases_prices_(releases_prices),
        keeps_articles_(shop.accepts_titles() || store.decisions().has_any(state.key)),
        aliases_(shop.is_catalog() ? store.product_keys().brand_aliases() : ""),
        diff_{Ledger(store, state, extent)},
        stager_(store, state.key, most_records + ledger_.size(), options.dry_run),
        baselines_(store, state, now) {
    diff_.gaps = state.gaps;
  }

  void expect_known(Hash source_hash) { ledger_.expect_source(source_hash); }

  /// A record that is passed over still claims its id, in the order of the file.
  bool take_known(Hash source_hash, std::int64_t line) {
    const auto slot = ledger_.find_source(source_hash);
    if (!slot || has_lapsed(*slot)) {
      return false;
    }
    if (claim(*slot, line)) {
      ledger_[*slot].fate = Fate::same;
    }
    return true;
  }

  /// False when the record gives no offer.
  bool take(const Mapped& mapped, const Record& record) {
    const Offer& offer = mapped.offer;
    if (mapped.status != Mapped::Status::usable) {
      skip(mapped, ledger_.find(offer.id), record.line);
      return false;
    }
    ledger_.expect(offer.id);
    const Hash digest = digest_of(offer);
    const auto known = ledger_.find(offer.id);
    const Slot slot = known ? *known : ledger_.add(offer.id);
    if (!claim(slot, record.line)) {
      return false;
    }
    warn_of(mapped, record.line);

    // A record is remembered only if passing over it would lose nothing.
    compare(slot, offer, digest, mapped.faults.empty() && !mapped.needed_other_rows ? record.hash : 0);
    if (ledger_[slot].withheld) {
      add_warning(diff_.warnings, Code::price_withheld, record.line, offer.id,
                  to_string(lowest_price(offer, now_)));
      if (offer.sale && offer.sale->end > now_) {
        diff_.withheld_until = std::min(diff_.withheld_until, *offer.sale->end);
      }
    }
    return true;
  }

  /// What a ledger holds and no record claims is removed.
  void take_removal(std::string_view id) {
    if (!ledger_.find(id)) {
      ledger_.add(id);
    }
  }

  bool has_usable_records() const { return diff_.counts.offers > 0; }

  /// Takes each record as it was at that time, before that version was written.
  void take_past(VersionId first_too_new, Time then) {
    Version past;
    for (Slot slot = 0; slot < ledger_.size(); ++slot) {
      if (ledger_[slot].stored == Stored::lingering &&
          ledger_.deadlines.at(slot) - shop_.price_grace <= then && ledger_[slot].version < first_too_new) {
        ledger_[slot].fate = Fate::unreadable;  // It was so then, and its grace does not start anew.
        continue;
      }
      bool exists = store_.versions().load(ledger_[slot].version, past);
      while (exists && past.id >= first_too_new) {
        exists = store_.versions().load(past.previous, past);
      }
      if (exists && !past.deleted && claim(slot, 0)) {
        compare(slot, past.offer, digest_of(past.offer), 0, &past);
      }
    }
  }

  Diff finish() && {
    // These end as the numbers for the whole shop, also when the ledger holds only a push's records.
    std::int64_t unmentioned = state_.offers;
    std::int64_t withheld = store_.heads().count_withheld(state_.key) - ledger_.withheld_as_stored();
    for (Slot slot = 0; slot < ledger_.size(); ++slot) {
      const Ledger::Entry& entry = ledger_[slot];
      unmentioned -= entry.stored == Stored::online ? 1 : 0;
      withheld += entry.withheld && entry.is_claimed() ? 1 : 0;
      if (entry.is_live() && !entry.is_claimed()) {
        let_go(slot);
      }
    }
    ledger_.forget_sources();
    sort_by_id(diff_.changes, ledger_);
    diff_.catalog_changes.seal();
    stager_.finish();
    diff_.batch = stager_.batch();
    diff_.evidence.offers = diff_.counts.offers += ledger_.is_whole() ? 0 : unmentioned;
    diff_.evidence.shown = diff_.counts.offers - withheld;
    return std::move(diff_);
  }

 private:
  /// Its grace has run out, so it is offline, and its return is a change.
  bool has_lapsed(Slot slot) const {
    return ledger_[slot].stored == Stored::lingering && ledger_.deadlines.at(slot) <= now_;
  }

  bool claim(Slot slot, std::int64_t line) {
    diff_.evidence.last_record_differs = false;
    if (ledger_[slot].is_claimed()) {
      ++diff_.counts.skipped;
      add_warning(diff_.warnings, Code::duplicate_id, line, ledger_.id(slot), "");
      // An id that is cut off can turn into another.
      diff_.evidence.last_record_differs = true;
      return false;
    }
    ++diff_.counts.offers;
    return true;
  }

  /// `past` is the version that is being put back, if any.
  void compare(Slot slot, const Offer& offer, Hash digest, Hash source_hash, const Version* past = nullptr) {
    Ledger::Entry& entry = ledger_[slot];
    if (entry.is_live() && entry.digest == digest && !has_lapsed(slot) && keeps_its_hold(slot, offer, past)) {
      entry.fate = entry.withheld || source_hash == entry.source_hash ? Fate::same : Fate::rewritten;
    } else {
      entry.fate = entry.is_live() ? Fate::changed : Fate::added;
      entry.digest = digest;
      stage(slot, offer, past);
    }
    entry.source_hash = entry.withheld ? 0 : source_hash;
  }

  /// The same values are no longer withheld once their sale has ended, or the settings allow them.
  bool keeps_its_hold(Slot slot, const Offer& offer, const Version* past) {
    const Ledger::Entry& entry = ledger_[slot];
    if (!entry.withheld) {
      return past == nullptr || !past->hold;
    }
    store_.versions().load(entry.version, before_);
    const auto hold = past != nullptr ? past->hold : judge_prices(slot, offer, &before_);
    return hold && hold->is_for_sale == before_.hold.value().is_for_sale;
  }

  /// `current` is null for an offer that has no version yet.
  std::optional<PriceHold> judge_prices(Slot slot, const Offer& offer, const Version* current) {
    if (shop_.is_catalog()) {
      return std::nullopt;
    }
    const auto lingers_until =
        ledger_[slot].stored == Stored::lingering ? std::optional(ledger_.deadlines.at(slot)) : std::nullopt;
    const PriceBaseline baseline =
        current != nullptr ? baselines_.of(*current, lingers_until, offer.currency) : PriceBaseline{};
    return releases_prices_ && !baseline.is_withheld ? std::nullopt
                                                     : hold_for(offer, baseline, now_, shop_.guards);
  }

  void skip(const Mapped& mapped, std::optional<Slot> slot, std::int64_t line) {
    ++(mapped.status == Mapped::Status::filtered || mapped.status == Mapped::Status::other_currency
           ? diff_.counts.filtered
           : diff_.counts.skipped);
    warn_of(mapped, line);
    const bool is_open = slot && ledger_[*slot].is_live() && !ledger_[*slot].is_claimed();
    diff_.evidence.last_record_differs = is_open || mapped.status == Mapped::Status::no_id;
    if (is_open && mapped.status == Mapped::Status::unreadable_price) {
      ledger_[*slot].fate = Fate::unreadable;
    }
  }

  void warn_of(const Mapped& mapped, std::int64_t line) {
    for (const Fault& fault : mapped.faults) {
      add_warning(diff_.warnings, fault.code, line, mapped.offer.id, fault.value);
    }
  }

  /// For a live record that the file has no usable row for.
  void let_go(Slot slot) {
    Ledger::Entry& entry = ledger_[slot];
    diff_.evidence.vanished += entry.stored == Stored::online ? 1 : 0;
    if (entry.fate == Fate::unreadable &&
        ledger_.deadlines.try_emplace(slot, now_ + shop_.price_grace).first->second > now_) {
      return;
    }
    entry.fate = Fate::removed;
    Offer tombstone;
    tombstone.id = ledger_.id(slot);
    stage(slot, tombstone);
  }

  void stage(Slot slot, const Offer& offer, const Version* past = nullptr) {
    Ledger::Entry& entry = ledger_[slot];
    const bool follows = entry.stored != Stored::absent && store_.versions().load(entry.version, before_);
    const auto hold = past != nullptr               ? past->hold
                      : entry.fate != Fate::removed ? judge_prices(slot, offer, follows ? &before_ : nullptr)
                                                    : std::nullopt;
    if (entry.fate != Fate::added) {
      count_gaps(before_.offer, -1);
    }
    if (entry.fate != Fate::removed) {
      count_gaps(offer, 1);
    }
    if (observe_change_) {
      observe_change_(entry.fate == Fate::added ? nullptr : &before_.offer,
                      entry.fate == Fate::removed ? nullptr : &offer, hold.has_value());
    }
    diff_.digest += hash_of(offer.id, entry.fate == Fate::removed ? 0 : entry.digest);
    diff_.evidence.withheld += hold && !entry.withheld && entry.stored == Stored::online ? 1 : 0;
    entry.withheld = hold.has_value();
    entry.version = stager_.add(offer, follows ? &before_ : nullptr, entry.fate == Fate::removed, hold);
    ++(entry.fate == Fate::added     ? diff_.counts.added
       : entry.fate == Fate::changed ? diff_.counts.changed
                                     : diff_.counts.removed);

    if (entry.fate != Fate::removed) {
      diff_.evidence.last_record_differs = true;
    }
    if (entry.fate == Fate::changed) {
      weigh_change(offer);
    }
    if (shop_.is_catalog()) {
      note_product_change(diff_.catalog_changes, aliases_,
                          follows && !before_.deleted ? &before_.offer : nullptr, offer,
                          entry.fate == Fate::removed);
    }
    diff_.changes.push_back({slot,
                             keeps_articles_ && entry.fate != Fate::removed ? diff_.articles.add(offer) : 0,
                             shop_.is_catalog() ? MatchKeys{} : keys_of_offer(offer)});
  }

  void count_gaps(const Offer& offer, int step) {
    diff_.gaps.without_title += offer.title.empty() ? step : 0;
    diff_.gaps.without_link += offer.url.empty() ? step : 0;
  }

  /// Against what was published: a shop that mends a withheld price makes no jump.
  void weigh_change(const Offer& offer) {
    if (const auto& hold = before_.hold) {
      before_.offer.price = hold->is_for_sale ? before_.offer.price : hold->last_published;
      before_.offer.sale.reset();
    }
    diff_.evidence.price_jumps += is_price_jump(before_.offer, offer, now_) ? 1 : 0;
    diff_.evidence.fields_lost += loses_field(before_.offer, offer) ? 1 : 0;
  }

  Store& store_;
  const FeedState& state_;
  const ShopSettings& shop_;
  decltype(ImportOptions::observe_change) observe_change_;
  Time now_;
  bool releases_prices_;
  bool keeps_articles_;
  BrandAliases aliases_;
  Diff diff_;
  Ledger& ledger_ = diff_.ledger;
  Stager stager_;
  Baselines baselines_;
  Version before_;
};

/// Whether the shop has expired by its own doing. Time in which the daemon took no pushes from it, or by
/// which the clock has jumped, does not count.
bool has_stopped_pushing(const FeedState& state, Time now) {
  return state.expires_at() <= now && state.accepted &&
         (state.accepted->checksum != AcceptedFile::pushed || state.silent_for >= state.expire_after);
}

/// Stops early at a record that `ends_it` picks. Returns whether any record was passed over.
template <class Predicate>
bool take_all(Differ& differ, OpenedFeed& feed, const ImportOptions& options, const Predicate& ends_it) {
  std::int64_t offered = 0;
  bool any_passed_over = false;
  const Reader::PassOver pass_over = [&](Hash hash, std::int64_t line) {
    if (constexpr int step = 1024; ++offered % step == 0) {
      if (options.stop.stop_requested()) {
        throw Interrupted();
      }
      if (options.progress != nullptr) {
        options.progress->records += step;
      }
    }
    const bool is_known = !options.full && differ.take_known(hash, line);
    any_passed_over = any_passed_over || is_known;
    return is_known;
  };

  while (const Record* record = feed.reader().next(pass_over)) {
    const Mapped& mapped = feed.map_and_survey(*record);
    if (ends_it(*record, mapped)) {
      break;
    }
    if (differ.take(mapped, *record) && options.observe) {
      options.observe(mapped.offer);
    }
  }
  return any_passed_over;
}

}  // namespace

Diff diff_feed(Store& store, const FeedState& state, OpenedFeed& feed, const ShopSettings& shop,
               const ImportOptions& options, Time now, bool releases_prices) {
  Differ differ(store, state, shop, options, now, feed.file_size(), releases_prices);
  if (!options.full && state.offers > 0) {
    feed.reader().foretell([&](Hash hash) { differ.expect_known(hash); });
  }
  const bool any_passed_over =
      take_all(differ, feed, options, [](const Record&, const Mapped&) { return false; });
  Diff diff = std::move(differ).finish();
  diff.evidence.ended_mid_line = feed.reader().ended_mid_line();
  diff.warnings.insert(diff.warnings.end(), feed.plan().warnings.begin(), feed.plan().warnings.end());
  diff.source_fields = feed.source_fields(store.feeds().source_fields(state.key), any_passed_over);
  diff.doubts = open_doubts(store, state, feed, diff.source_fields, any_passed_over, now, options.stop);
  return diff;
}

Diff diff_delta(Store& store, const FeedState& state, Delta& delta, const ShopSettings& shop,
                const ImportOptions& options, Time now) {
  const bool has_stopped = has_stopped_pushing(state, now);
  Differ differ(store, state, shop, options, now,
                delta.size() + (has_stopped ? store.heads().count(state.key) : 0), false,
                Ledger::Extent::on_demand);
  OpenDoubts doubts;
  if (delta.size() > std::ssize(delta.removals())) {
    const ShopSettings settings = Delta::settings_for(shop);
    OpenedFeed feed(delta.file(), "", settings, store);
    Delta::check(feed.plan());
    take_all(differ, feed, options, [&](const Record& record, const Mapped& mapped) {
      return mapped.status == Mapped::Status::withdrawn && delta.ends_at(record, feed);
    });
    doubts = open_doubts(store, state, feed, {}, false, now, options.stop);
  }
  for (const std::string& id : delta.removals()) {
    differ.take_removal(id);
  }
  // A push confirms the shop, which must not bring back the old prices of one that had stopped.
  const bool has_offers = differ.has_usable_records();
  if (has_stopped && has_offers) {
    store.heads().for_each(state.key, [&](const Head& head) { differ.take_removal(head.id); });
  }
  Diff diff = std::move(differ).finish();
  diff.starts_afresh = has_stopped && has_offers;
  delta.confirms = has_offers || (diff.counts.removed > 0 && !has_stopped);
  diff.evidence.pushed = std::max<std::int64_t>(delta.size(), 1);
  diff.file.checksum = AcceptedFile::pushed;
  diff.stamp = delta.stamp;
  diff.doubts = std::move(doubts);
  return diff;
}

Diff diff_to_run(Store& store, const FeedState& state, RunId run, const ShopSettings& shop, Time now) {
  Differ differ(store, state, shop, {}, now, 0, false);
  differ.take_past(store.versions().first_after(state.key, run),
                   store.runs().find(state.key, run).value().time);
  Diff diff = std::move(differ).finish();
  diff.file = state.accepted.value();
  diff.file.fingerprint = 0;
  store.runs().read_file_size(run, diff.file);
  return diff;
}

}  // namespace pricefeed
