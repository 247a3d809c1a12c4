#include "import/proposal.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "model/wording.hpp"

namespace pricefeed {
namespace {

constexpr Seconds day = std::chrono::days(1);

/// What a person would want to know of the offers as a whole.
std::vector<std::string> notes_on(const Gaps& gaps, const Counts& counts) {
  std::vector<std::string> notes;
  for (const auto& [lacking, what, field] :
       {std::tuple{gaps.without_title, "title", "title"}, {gaps.without_link, "link", "url"}}) {
    if (2 * lacking > counts.offers) {
      notes.push_back(fmt::format(
          "Most offers have no {}. If the feed has one under another name, set {} under [fields].", what,
          field));
    }
  }
  if (const std::int64_t records = counts.offers + counts.skipped + counts.filtered;
      2 * counts.filtered > records) {
    notes.push_back(fmt::format(
        "Most records are filtered out: {} of {}. `pricefeed explain` tells why for any one of them.",
        grouped(counts.filtered), grouped(records)));
  }
  return notes;
}

}  // namespace

std::int64_t generation_for(Store& store, const ShopSettings& shop) {
  const Generations generations = store.feeds().generations();
  return shop.is_catalog() ? generations.commits : generations.catalog;
}

Proposal::Proposal(Store& store, const ShopSettings& shop, FeedState state, const ImportOptions& options,
                   Time now, const std::function<Diff()>& process)
    : store_(store),
      shop_(shop),
      before_(std::move(state)),
      now_(now),
      pending_(options.previewed_catalog),
      generation_(generation_for(store, shop)),
      day_high_(store.feeds().high_since(before_.key, now - day)),
      shown_before_(before_.offers - store.heads().count_withheld(before_.key)),
      diff_(process()) {
  diff_.evidence.size = diff_.file.size;
}

void Proposal::assess() {
  const std::int64_t generation = generation_for(store_, shop_);
  const bool moved = std::exchange(generation_, generation) != generation;
  if (std::exchange(assessed_, true) && !moved) {
    return;
  }
  if (!shop_.is_catalog()) {
    if (moved || pending_ != nullptr) {
      refresh_matches(store_, before_.key, diff_.ledger, pending_);
    }
    matches_.emplace(store_, before_.key, shop_.accepts_titles(), diff_, pending_);
  }
  std::optional<Baseline> baseline;
  if (before_.accepted && !diff_.starts_afresh) {
    baseline = {before_.accepted->size, before_.accepted->ended_mid_line,
                before_.offers,         matches_ ? matches_->matched_before() : 0,
                shown_before_,          std::max(day_high_.offers, shown_before_)};
  }
  Evidence evidence = diff_.evidence;
  evidence.shown += evidence.withheld;
  reasons_ = judge(evidence, baseline, shop_.guards);
  // Withheld prices are offline. When no hold for price_jump stands in their way, they must not empty the
  // shop.
  if (diff_.evidence.withheld > 0 && (std::ranges::count(reasons_, Code::price_jump, &Reason::code) == 0 ||
                                      is_covered_by(at_its_worst(Code::price_jump), waivers()))) {
    evidence.shown -= evidence.withheld;
    evidence.vanished += evidence.withheld;
    reasons_ = judge(evidence, baseline, shop_.guards);
  }
  reasons_.insert(reasons_.begin(), diff_.doubts.holding.begin(), diff_.doubts.holding.end());
  if (shop_.is_catalog() && !diff_.evidence.is_slight()) {
    const CatalogImpact impact = impact_of(store_, diff_.catalog_changes);
    if (auto reason = judge_catalog(impact.undone, impact.matches, shop_.guards)) {
      reasons_.push_back(std::move(*reason));
    }
  }
}

std::vector<Reason> Proposal::waivers() const {
  std::vector<Reason> waived;
  for (const Override& waiver : store_.overrides().waivers(before_.key, now_)) {
    waived.push_back(at_its_worst(stored_code(waiver.detail)));
  }
  return waived;
}

Report Proposal::report(std::span<const Reason> waived) const {
  const std::vector<Reason> standing = reasons_.empty() ? std::vector<Reason>() : waivers();
  const auto is_waived = [&](const Reason& reason) {
    return is_covered_by(reason, waived) || is_covered_by(reason, standing);
  };
  const Counts& counts = diff_.counts;
  Report report{.shop = shop_.id,
                .time = now_,

                .warnings = diff_.warnings,
                .counts = counts,
                .changes = diff_.digest};
  if (!shop_.is_catalog() && diff_.evidence.pushed == 0) {
    report.notes = notes_on(diff_.gaps, counts);
  }
  if (const auto known = store_.feeds().source_fields(before_.key);
      !known.empty() && !diff_.source_fields.empty()) {
    std::ranges::set_difference(diff_.source_fields, known, std::back_inserter(report.new_fields));
    std::ranges::set_difference(known, diff_.source_fields, std::back_inserter(report.vanished_fields));
  }
  if (std::ranges::all_of(reasons_, is_waived)) {
    report.outcome =
        counts.added + counts.changed + counts.removed > 0 ? Outcome::published : Outcome::unchanged;
    report.waived = reasons_;
  } else {
    report.outcome = Outcome::held;
    std::ranges::remove_copy_if(reasons_, std::back_inserter(report.reasons),
                                [&](const Reason& reason) { return is_covered_by(reason, standing); });
  }
  for (const Reason& doubt : diff_.doubts.standing) {
    (is_accepted(report.outcome) && is_covered_by(doubt, waived) ? report.waived : report.doubts)
        .push_back(doubt);
  }
  if (report.outcome == Outcome::held &&
      diff_.evidence.pushed > 0) {  // Nothing is kept that could be approved.
    report.outcome = Outcome::rejected;
    for (Reason& reason : report.reasons) {
      reason.what +=
          reason.code == Code::reading_doubtful
              ? " Send each record's currency, or have the site's operator set the shop's currency."
              : " If the push is meant, send it again once the site's operator has waived this guard.";
      reason.hint.clear();
    }
  }
  return report;
}

std::optional<Time> Proposal::deadline_of(Ledger::Slot slot) const {
  return diff_.ledger[slot].fate == Ledger::Fate::unreadable ? std::optional(diff_.ledger.deadlines.at(slot))
                                                             : std::nullopt;
}

Time Proposal::valid_until(Outcome outcome) const {
  Time until = std::min(diff_.withheld_until, outcome == Outcome::held ? day_high_.until + day : never);
  for (const auto& [slot, deadline] : diff_.ledger.deadlines) {
    until = std::min(until, deadline_of(slot).value_or(never));
  }
  return until;
}

void Proposal::publish(const Report& report, FeedState& state) {
  write_heads();
  for (const std::string& id : matches_ ? matches_->reused_ids : std::vector<std::string>()) {
    store_.decisions().lapse_pin_of(before_.key, id, "the shop has since used its id for another article");
  }
  if (diff_.batch != 0) {
    store_.versions().commit_batch(diff_.batch, {report.run.value(), now_, diff_.stamp.value_or(now_)});
    state.changed_at = now_;
  }
  apply_catalog_changes(store_, diff_.catalog_changes, now_);
  const bool starts_anew = accepts_loss(report.waived) || diff_.starts_afresh;
  store_.feeds().forget_highs(state.key, starts_anew ? never : now_ - day);
  if (!starts_anew && diff_.evidence.shown < shown_before_) {
    store_.feeds().add_high(state.key, {shown_before_, now_});
  }
  if (!diff_.source_fields.empty()) {
    store_.feeds().save_source_fields(state.key, diff_.source_fields);
    remember_doubts(store_, state.key, report, diff_.doubts);
  }
  state.accepted = diff_.file;
  state.offers = diff_.counts.offers;
  state.matched = diff_.counts.matched;
  state.gaps = diff_.gaps;
}

void Proposal::write_heads() {
  using Fate = Ledger::Fate;
  const Ledger& ledger = diff_.ledger;
  Heads heads = store_.heads();
  const auto& changes = diff_.changes;
  const bool is_bulk = heads.begin_bulk(std::ssize(changes));
  std::vector<Head> added;
  const auto slot_after = [&](std::size_t at, std::size_t ahead) {
    return changes[std::min(at + ahead, changes.size() - 1)].slot;
  };
  for (std::size_t at = 0; at < changes.size(); ++at) {
    fetch_ahead(&ledger[slot_after(at, prefetch_distance)]);
    fetch_ahead(ledger.id(slot_after(at, prefetch_distance / 2)).data());
    const Change& change = changes[at];
    const Ledger::Entry& entry = ledger[change.slot];
    Head head;
    head.id = ledger.id(change.slot);
    head.version = entry.version;
    if (entry.fate != Fate::removed) {
      head.digest = entry.digest;
      head.source_hash = entry.source_hash;
      head.withheld = entry.withheld;
      head.keys = change.keys;
      head.match = matches_ ? matches_->of(at) : Match{};
    }
    entry.stored == Ledger::Stored::absent ? added.push_back(head) : heads.replace(before_.key, head);
    if (added.size() == 256 || at + 1 == changes.size()) {
      heads.insert(before_.key, added);
      added.clear();
    }
  }
  if (is_bulk) {
    heads.end_bulk();
  }
  std::vector<VersionId> mended;  // Their grace may have run out while the feed was read.
  for (Ledger::Slot slot = 0; slot < ledger.size(); ++slot) {
    const Ledger::Entry& entry = ledger[slot];
    if (diff_.evidence.pushed > 0 &&
        (entry.fate == Fate::same || entry.fate == Fate::rewritten || entry.fate == Fate::unseen)) {
      store_.backdated().reassert(before_.key, ledger.id(slot), {diff_.stamp.value_or(now_), now_});
    }
    const bool lingered = entry.stored == Ledger::Stored::lingering;
    if (entry.fate == Fate::rewritten || entry.fate == (lingered ? Fate::same : Fate::unreadable)) {
      heads.touch(before_.key, ledger.id(slot), entry.source_hash, deadline_of(slot));
      if (lingered) {
        mended.push_back(entry.version);
      }
    }
  }
  store_.stream().touch(before_.key, mended, now_);
}

}  // namespace pricefeed
