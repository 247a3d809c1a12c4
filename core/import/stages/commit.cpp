#include "import/catalog/catalog_impact.hpp"
#include "import/catalog/rematching.hpp"
#include "import/place/expiry.hpp"
#include "import/place/market_review.hpp"
#include "import/stages/stages.hpp"
#include "store/catalog/product_summaries.hpp"
#include "store/records/backdated.hpp"
#include "store/records/bookmarks.hpp"
#include "store/records/former_articles.hpp"
#include "store/records/record_writer.hpp"
#include "store/records/rollbacks.hpp"

namespace pricefeed {

namespace {

constexpr Seconds day = std::chrono::days(1);

/// A first import has matched all offers by title. After any other, `refresh_matching` goes on from the
/// earlier position.
void bookmark_title_matches(const ImportJob& job, const Comparison& comparison) {
  if (const auto stamp = title_matches_stamp(job.store, job.shop); stamp) {
    Bookmarks bookmarks(job.store, Bookmarks::Work::title_matches);
    Bookmark bookmark = bookmarks.of(comparison.before.key)
                            .value_or(Bookmark{comparison.before.accepted ? 0 : *stamp, INT64_MAX});
    bookmark.position = std::min(
        {bookmark.position, comparison.diff.records.placed_at, comparison.diff.records.titles_known_until});
    bookmarks.set(comparison.before.key, bookmark);
  }
}

void publish(const ImportJob& job, Comparison& comparison, const Report& report) {
  Diff& diff = comparison.diff;
  const FeedKey feed = comparison.before.key;
  Feeds feeds = job.store.feeds();
  if (diff.catalog_changes.has_categories) {
    ProductSummaries(job.store).enable();
  }
  if (job.shop.is_catalog()) {
    RecordWriter(job.store).write(diff.records, report.run.value(), diff.stamp);
    comparison.impact.apply(job.store, diff.catalog_changes, job.now);
  } else {
    commit_placements(job.store, diff.records, comparison.rules, report.run.value(), diff.stamp);
    bookmark_title_matches(job, comparison);
  }
  for (const std::string& id : diff.reasserted) {
    Backdated(job.store).reassert(feed, id, {diff.stamp.value_or(job.now), job.now});
  }
  const bool starts_anew = accepts_loss(report.waived) || diff.starts_afresh;
  feeds.forget_highs(feed, starts_anew ? never : job.now - day);
  if (!starts_anew && comparison.findings.evidence.shown < comparison.shown_before) {
    feeds.add_high(feed, {comparison.shown_before, job.now});
  }
  if (!diff.source_fields.empty()) {
    feeds.save_source_fields(feed, diff.source_fields);
    remember_doubts(job.store, feed, report, diff.doubts);
  }
  if (diff.file.fingerprint != 0) {
    Supplements(job.store).note_applied(feed, diff.file.checksum);
  }
  feeds.accept(feed, diff.file, diff.gaps,
               comparison.findings.has_changes() ? std::optional(job.now) : std::nullopt);
}

void record_approval(const ImportJob& job, FeedKey feed, const PreparedImport& import) {
  const Approval& approval = job.request.approval.value();
  const RunId run = import.report.run.value();
  job.store.overrides().add(feed, {.action = approval.action,
                                   .by = job.options.by,
                                   .time = job.now,
                                   .detail = approval.detail,
                                   .run = run});
  if (const auto target = job.request.rolls_back_to()) {
    job.store.feeds().set_paused(feed, true);  // Or the next round would undo it.
    Rollbacks(job.store, feed, target).save(run);
    FormerArticles(job.store).touch(feed);
  } else if (approval.action == Action::remove) {  // The id may go to another shop.
    job.store.feeds().save_doubts(feed, {});
  }
}

/// The time from which the same file would give another report.
Time valid_until(const Comparison& comparison, Outcome outcome) {
  return std::min(comparison.findings.valid_until,
                  outcome == Outcome::held ? comparison.day_high.until + day : never);
}

void record_verdict(const ImportJob& job, FeedKey feed, PreparedImport& import) {
  Feeds feeds = job.store.feeds();
  if (!import.verdict) {
    if (import.report.outcome != Outcome::failed) {  // Any newer delivery replaces the last file.
      feeds.clear_verdict(feed);
    }
    return;
  }
  Verdict& verdict = *import.verdict;
  verdict.report = import.report;
  if (import.file) {
    verdict.generation = job.generation_of(import.report);
    verdict.valid_until = import.comparison ? valid_until(*import.comparison, import.report.outcome) : never;
  } else {
    verdict.valid_until = feeds.verdict(feed).value().valid_until;  // A waiver may just have ended it.
  }
  feeds.save_verdict(feed, verdict);
}

/// Publishes without a word on the main feed, whose last run, verdict and confirmation stay.
void commit_aside(const ImportJob& job, FeedKey feed, PreparedImport& import) {
  if (is_accepted(import.report.outcome)) {
    import.report.run = job.store.runs().add(feed, import.report);
    publish(job, *import.comparison, import.report);
    job.store.feeds().expire_verdict(feed);  // A held file would now make other changes.
    review_markets(job.store, job.now);
  }
}

/// Takes the write lock at a moment when the import's matches still hold. Matching again is done without that
/// lock. A shop then keeps the catalogue from committing, so its second try succeeds. The catalogue's last
/// try looks at the shops that have just changed, under the lock.
Transaction begin_commit(const ImportJob& job, PreparedImport& import, std::optional<File>& matching) {
  for (int tries_left = 2;; --tries_left) {
    if (import.comparison && !matching && (job.shop.is_catalog() || tries_left < 2)) {
      matching = job.store.folder().lock_matching();
    }
    if (!is_judged(job, import)) {
      judge(job, import);
    }
    if (import.comparison && is_accepted(import.report.outcome)) {
      RecordWriter(job.store).stage_new_records(import.comparison->diff.records);
    }
    Transaction transaction =
        job.store.write(import.comparison || import.file ? Store::Durability::full : Store::Durability::lazy);
    if (is_judged(job, import) || tries_left == 0) {
      return transaction;
    }
  }
}

}  // namespace

void commit(const ImportJob& job, PreparedImport& import) {
  Store& store = job.store;
  Report& report = import.report;
  if (import.file) {
    if (report.outcome ==
        Outcome::held) {  // Only a held file is needed again, and it is verified before that.
      import.file->file.sync();
    }
    store.folder().keep(job.shop.id, import.file->file, import.file->checksum);
  }
  std::optional<File> matching;
  Transaction transaction = begin_commit(job, import, matching);
  if (import.comparison && !job.request.approval) {
    job.stop_if_paused();
  }
  if (!is_judged(job, import)) {
    judge(job, import);
  }
  const FeedKey feed = store.feeds().create(job.shop.id).key;
  if (job.request.is_aside()) {
    commit_aside(job, feed, import);
    return transaction.commit();
  }
  if (job.supplements) {
    warn_of_supplements(report, job.supplements->states);
  }
  report.run = store.runs().add_import(feed, report);
  if (job.options.scheduled) {
    const bool has_read_whole = job.options.full && report.outcome != Outcome::failed;
    store.runs().note_poll(feed, report, has_read_whole ? std::optional(job.started_at) : std::nullopt);
  }
  const bool publishes = is_accepted(report.outcome) && import.comparison;
  if (publishes) {
    publish(job, *import.comparison, report);
  }
  if (is_accepted(report.outcome) && job.request.approval) {
    record_approval(job, feed, import);
  }
  update_shop(store, job.shop, is_accepted(report.outcome) ? import.confirmed_at : std::nullopt, job.now,
              publishes && import.comparison->rules.ends_expiry);
  review_markets(store, job.now);
  record_verdict(job, feed, import);
  transaction.commit();
}

}  // namespace pricefeed
