#include "catalog/catalog_impact.hpp"
#include "catalog/rematching.hpp"
#include "import/stages.hpp"
#include "store/backdated.hpp"
#include "store/bookmarks.hpp"
#include "store/outages.hpp"
#include "store/price_timeline.hpp"
#include "store/product_summaries.hpp"
#include "store/record_writer.hpp"

namespace pricefeed {

/// The head that the change at that position leaves. The changes are best asked for in their order.
static Head head_of_change(const Diff& diff, const OfferMatches* matches, std::size_t at) {
  const HeadTable& heads = diff.heads;
  const auto slot_ahead = [&](std::size_t ahead) {
    return diff.changes[std::min(at + ahead, diff.changes.size() - 1)].slot;
  };
  fetch_ahead(&heads[slot_ahead(prefetch_distance)]);
  fetch_ahead(heads.id(slot_ahead(prefetch_distance / 2)).data());
  const Change& change = diff.changes[at];
  Head head = heads.head(change.slot);
  if (head.digest) {
    head.keys = change.keys;
    head.gtin_digits = heads[change.slot].gtin_digits;
    head.match = matches != nullptr ? matches->of(at) : Match{};
  }
  return head;
}

void write_heads(Store& store, FeedKey feed, const Diff& diff, const OfferMatches* matches, RunId run,
                 Time now) {
  using enum HeadTable::Fate;
  const HeadTable& heads = diff.heads;
  const std::size_t unwritten = diff.staged_heads ? 0 : diff.changes.size();
  RecordWriter writer(store, feed, now, matches != nullptr ? static_cast<std::int64_t>(unwritten) : 0);
  if (diff.staged_heads) {
    writer.adopt(*diff.staged_heads);
  }
  for (std::size_t at = 0; at < unwritten; ++at) {
    const HeadTable::Entry& entry = heads[diff.changes[at].slot];
    if (const auto deadline = heads.lingers_until(diff.changes[at].slot); deadline && *deadline < now) {
      Outages(store).add(feed, heads.id(diff.changes[at].slot), {*deadline, now});
    }
    writer.put(head_of_change(diff, matches, at), {entry.stored, entry.matched});
  }
  for (HeadTable::Slot slot = 0; slot < heads.size(); ++slot) {
    const HeadTable::Entry& entry = heads[slot];
    if (heads.extent() == Extent::delta && !entry.needs_version() && entry.fate != unreadable) {
      Backdated(store).reassert(feed, heads.id(slot), {diff.stamp.value_or(now), now});
    }
    if (entry.fate == rewritten || entry.fate == (entry.stored == Presence::lingering ? same : unreadable)) {
      writer.keep(heads.head(slot), {entry.stored, entry.matched});
    }
  }
  writer.finish(diff.batch, run, diff.stamp);
}

namespace {

constexpr Seconds day = std::chrono::days(1);

/// A first import has matched all offers by title. After any other, `refresh_matching` goes on from the
/// earlier position.
void bookmark_title_matches(const ImportJob& job, const Comparison& comparison) {
  if (const auto stamp = title_matches_stamp(job.store, job.shop); stamp && comparison.matches) {
    Bookmarks bookmarks(job.store, Bookmarks::Work::title_matches);
    Bookmark bookmark = bookmarks.of(comparison.before.key)
                            .value_or(Bookmark{comparison.before.accepted ? 0 : *stamp, INT64_MAX});
    bookmark.position = std::min(bookmark.position, comparison.matches->position);
    bookmarks.set(comparison.before.key, bookmark);
  }
}

void publish(const ImportJob& job, const Comparison& comparison, const Report& report) {
  const Diff& diff = comparison.diff;
  const FeedKey feed = comparison.before.key;
  Feeds feeds = job.store.feeds();
  if (diff.catalog_changes.has_categories) {
    ProductSummaries(job.store).enable();
  }
  PriceTimeline timeline(job.store, feeds.at(feed));
  if (const auto* past = std::get_if<from::PastRun>(&job.request.start)) {
    timeline.skip_runs_after(past->run);
  }
  timeline.keep_days_of_replaced_articles(diff.batch, job.now);
  write_heads(job.store, feed, diff, comparison.matches ? &*comparison.matches : nullptr, report.run.value(),
              job.now);
  for (const std::string& id :
       comparison.matches ? comparison.matches->reused_ids : std::vector<std::string>()) {
    job.store.decisions().lapse_pin_of(feed, id, "the shop has since used its id for another article");
  }
  bookmark_title_matches(job, comparison);
  if (comparison.market) {
    comparison.market->write(job.store, report.run.value(), job.now);
  }
  comparison.impact.apply(job.store, diff.catalog_changes, job.now);
  const bool starts_anew = accepts_loss(report.waived) || diff.starts_afresh;
  feeds.forget_highs(feed, starts_anew ? never : job.now - day);
  if (!starts_anew && diff.evidence.shown < comparison.shown_before) {
    feeds.add_high(feed, {comparison.shown_before, job.now});
  }
  if (!diff.source_fields.empty()) {
    feeds.save_source_fields(feed, diff.source_fields);
    remember_doubts(job.store, feed, report, diff.doubts);
  }
  if (diff.file.fingerprint != 0) {
    Supplements(job.store).note_applied(feed, diff.file.checksum);
  }
  feeds.accept(feed, diff.file, diff.gaps, diff.changes.empty() ? std::nullopt : std::optional(job.now));
}

void record_approval(const ImportJob& job, FeedKey feed, const PreparedImport& import) {
  const Approval& approval = job.request.approval.value();
  const RunId run = import.report.run.value();
  job.store.overrides().add(feed, {.action = approval.action,
                                   .by = job.options.by,
                                   .time = job.now,
                                   .detail = approval.detail,
                                   .run = run});
  if (approval.action == Action::rollback) {  // Or the next round would undo it.
    job.store.feeds().set_paused(feed, true);
    job.store.runs().mark_rolled_back(feed, std::get<from::PastRun>(job.request.start).run, run);
    PriceTimeline(job.store, job.store.feeds().at(feed))
        .forget_rolled_back(import.comparison.value().diff.kept_later_versions, job.now);
  } else if (approval.action == Action::remove) {  // The id may go to another shop.
    job.store.feeds().save_doubts(feed, {});
  }
}

/// The time from which the same file would give another report.
Time valid_until(const Comparison& comparison, Outcome outcome) {
  const HeadTable& heads = comparison.diff.heads;
  Time until = std::min(comparison.diff.valid_until,
                        outcome == Outcome::held ? comparison.day_high.until + day : never);
  for (const auto& [slot, deadline] : heads.deadlines) {
    until = std::min(until, heads.head(slot).lingers_until.value_or(never));
  }
  return until;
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
  }
}

bool is_large(const ImportJob& job, const PreparedImport& import) {
  return import.comparison && is_accepted(import.report.outcome) &&
         import.comparison->diff.changes.size() >= job.options.large_commit;
}

/// Writes a large shop's first heads, with the matches that they have now, ahead of its commit.
void stage_first_heads(const ImportJob& job, PreparedImport& import) {
  if (!import.comparison || !import.comparison->matches) {
    return;
  }
  Diff& diff = import.comparison->diff;
  HeadStager stager(job.store, import.comparison->before.key);
  diff.staged_heads.reset();
  stager.discard();
  if (is_large(job, import) && stager.is_first_commit() &&
      !stager.outnumber_the_site(std::ssize(diff.changes))) {
    diff.staged_heads = stager.stage(diff.changes.size(), [&](std::size_t at) {
      return head_of_change(diff, &*import.comparison->matches, at);
    });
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
    stage_first_heads(job, import);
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
  const auto turn = is_large(job, import) ? std::optional(store.folder().lock_large_commit()) : std::nullopt;
  std::optional<File> matching;
  Transaction transaction = begin_commit(job, import, matching);
  if (import.comparison && !job.request.approval) {
    job.stop_if_paused();
  }
  judge(job, import);

  const FeedKey feed = store.feeds().create(job.shop.id).key;
  if (job.request.is_aside()) {
    commit_aside(job, feed, import);
    return transaction.commit();
  }
  if (job.supplements) {
    warn_of_supplements(report, job.supplements->states);
  }
  report.run = store.runs().add_import(feed, report);
  if (is_accepted(report.outcome) && import.confirmed_at) {
    store.feeds().confirm(feed, *import.confirmed_at, job.now);
  }
  store.feeds().store_settings(feed, job.shop.name, job.shop.expire_after, job.shop.guards.implausible,
                               job.now);
  if (job.options.scheduled) {
    const bool has_read_whole = job.options.full && report.outcome != Outcome::failed;
    store.runs().note_poll(feed, report, has_read_whole ? std::optional(job.started_at) : std::nullopt);
  }
  if (is_accepted(report.outcome)) {
    if (import.comparison) {
      publish(job, *import.comparison, report);
    }
    if (job.request.approval) {
      record_approval(job, feed, import);
    }
  }
  record_verdict(job, feed, import);
  transaction.commit();
}

}  // namespace pricefeed
