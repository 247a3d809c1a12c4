#include <algorithm>

#include <fmt/core.h>

#include "base/text/wording.hpp"
#include "import/catalog/catalog_impact.hpp"
#include "import/place/markets.hpp"
#include "import/stages/stages.hpp"

namespace pricefeed {
namespace {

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

std::vector<Reason> objections_to(const ImportJob& job, const Comparison& comparison) {
  const Diff& diff = comparison.diff;
  const FeedState& before = comparison.before;
  std::optional<Baseline> baseline;
  if (before.accepted && !diff.starts_afresh) {
    baseline = {before.accepted->size,
                before.accepted->ended_mid_line,
                before.offers,
                comparison.matched_before,
                comparison.shown_before,
                std::max(comparison.day_high.offers, comparison.shown_before),
                before.offers - before.gaps.sold_out};
  }

  std::vector<Reason> reasons = diff.doubts.holding;
  std::ranges::move(judge_feed(comparison.findings.evidence, baseline, job.shop.guards, job.waivers()),
                    std::back_inserter(reasons));
  if (job.shop.is_catalog() && !diff.evidence.is_slight()) {
    if (auto reason = judge_catalog(comparison.impact.undone(), job.store.feeds().site_counts().matched,
                                    job.shop.guards)) {
      reasons.push_back(std::move(*reason));
    }
  }
  return reasons;
}

/// The import is held unless the approval and the shop's waivers cover all objections.
void decide_outcome(const ImportJob& job, const Comparison& comparison, Report& report) {
  const std::vector<Reason>& objections = comparison.objections;
  const std::vector<Reason> approved =
      job.request.approval ? job.request.approval->waived : std::vector<Reason>();
  const std::vector<Reason> waivers = objections.empty() ? objections : job.waivers();
  const auto has_waiver = [&](const Reason& reason) { return is_covered_by(reason, waivers); };
  if (std::ranges::all_of(objections, [&](const Reason& reason) {
        return is_covered_by(reason, approved) || has_waiver(reason);
      })) {
    report.outcome = comparison.findings.has_changes() ? Outcome::published : Outcome::unchanged;
    report.waived = objections;
  } else {
    report.outcome = Outcome::held;
    std::ranges::remove_copy_if(objections, std::back_inserter(report.reasons), has_waiver);
  }
  for (const Reason& doubt : comparison.diff.doubts.standing) {
    (is_accepted(report.outcome) && is_covered_by(doubt, approved) ? report.waived : report.doubts)
        .push_back(doubt);
  }
}

/// Nothing of a push is kept that could be approved, so its sender is told what to do instead.
void reject_held_push(Report& report) {
  report.outcome = Outcome::rejected;
  for (Reason& reason : report.reasons) {
    reason.what +=
        reason.code == Code::reading_doubtful
            ? " Send each record's currency, or have the site's operator set the shop's currency."
            : " If the push is meant, send it again once the site's operator has waived this guard.";
    reason.hint.clear();
  }
}

Report report_on(const ImportJob& job, const Comparison& comparison) {
  const Diff& diff = comparison.diff;
  Report report{.shop = job.shop.id,
                .time = job.now,
                .warnings = comparison.findings.warnings,
                .counts = comparison.findings.counts,
                .changes = comparison.findings.digest};
  if (const auto known = job.store.feeds().source_fields(comparison.before.key);
      !known.empty() && !diff.source_fields.empty()) {
    std::ranges::set_difference(diff.source_fields, known, std::back_inserter(report.new_fields));
    std::ranges::set_difference(known, diff.source_fields, std::back_inserter(report.vanished_fields));
  }
  warn_of_holds(report, job.store, comparison.before.key, diff.records, job.request.extent());
  decide_outcome(job, comparison, report);
  if (const auto& last = comparison.before.accepted; last && last->checksum == diff.file.checksum &&
                                                     !job.shop.supplements.empty() &&
                                                     !report.reasons.empty()) {
    report.reasons.front().what += " The main feed is as before, so look at its supplements.";
  }
  if (job.request.extent() == Extent::whole && !job.shop.is_catalog()) {
    report.notes = notes_on(diff.gaps, diff.counts);
    report.notes.insert(report.notes.end(), diff.doubts.notes.begin(), diff.doubts.notes.end());
    if (!comparison.titles_note.empty()) {
      report.notes.push_back(comparison.titles_note);
    }
  } else if (job.request.extent() == Extent::delta && report.outcome == Outcome::held) {
    reject_held_push(report);
  }
  return report;
}

}  // namespace

void judge(const ImportJob& job, PreparedImport& import) {
  if (!import.comparison) {
    return;
  }
  Comparison& comparison = *import.comparison;
  const Transaction snapshot = job.store.snapshot();
  comparison.generation = job.generation();
  if (job.shop.is_catalog()) {
    comparison.findings = comparison.diff;
    comparison.findings.evidence.shown = comparison.findings.counts.offers;
    comparison.impact.refresh(job.store, comparison.diff.catalog_changes, job.now, !job.options.full);
  } else {
    place_and_weigh(job, comparison, import.confirmed_at.has_value());
  }
  comparison.objections = objections_to(job, comparison);
  import.report = report_on(job, comparison);
}

bool is_judged(const ImportJob& job, const PreparedImport& import) {
  return !import.comparison || (job.shop.is_catalog() ? import.comparison->impact.is_current(job.store)
                                                      : import.comparison->generation == job.generation());
}

}  // namespace pricefeed
