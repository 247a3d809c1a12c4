#include <numeric>

#include "import/differ.hpp"
#include "import/mapping_pipeline.hpp"
#include "import/stages.hpp"
#include "import/version_builder.hpp"

namespace pricefeed {
namespace {

Comparison start_comparison(const ImportJob& job) {
  const FeedState feed = job.feed();
  return {.before = feed,
          .shown_before = feed.offers - job.store.records().count_withheld(feed.key),
          .day_high = job.store.feeds().high_since(feed.key, job.now - std::chrono::days(1)),
          .generation = job.generation(),
          .diff = {HeadTable(job.store, feed.key, job.request.extent())}};
}

/// Sends each record through the differ, and on to the version builder.
struct DiffStage {
  const ImportJob& job;
  Differ differ;
  VersionBuilder builder;

  DiffStage(const ImportJob& import, Comparison& comparison, std::int64_t most_records,
            bool releases_prices = false)
      : job(import),
        differ(comparison.diff, job.now, job.shop.price_grace),
        builder(job, comparison.before, comparison.diff, most_records, releases_prices) {}

  bool take(const MappedRecord& record) {
    if (const auto slot = differ.take(record)) {
      builder.take(*slot, record);
      if (job.options.observe) {
        job.options.observe(record.mapped.offer);
      }
    }
    return true;
  }

  void finish() {
    differ.let_go_of_the_rest([&](HeadTable::Slot slot) { builder.remove(slot); });
    builder.finish();
  }
};

/// Whether the shop has expired by its own doing. Time in which the daemon took no pushes from it, or by
/// which the clock has jumped, does not count.
bool has_stopped_pushing(const FeedState& feed, Time now) {
  return feed.expires_at() <= now && feed.accepted &&
         (!feed.accepted->was_pushed() || feed.silent_for >= feed.expire_after);
}

Comparison compare_feed(const ImportJob& job, const OpenedFeed& feed, bool releases_prices) {
  Comparison comparison = start_comparison(job);
  Diff& diff = comparison.diff;
  DiffStage stage(job, comparison, feed.file_size(), releases_prices);
  diff.file.reading = feed.reading();
  const FeedPass pass = map_feed(
      feed, job.options.full ? KnownRecords() : KnownRecords(diff.heads, comparison.before, feed.reading()),
      {[&](auto known) { stage.differ.take_known(known); },
       [&](const MappedRecord& record) { return stage.take(record); }},
      job.options);
  stage.finish();
  diff.evidence.ended_mid_line = pass.ended_mid_line;
  diff.warnings.insert(diff.warnings.end(), feed.plan().warnings.begin(), feed.plan().warnings.end());
  diff.source_fields = source_fields_of(feed, pass, job.store.feeds().source_fields(comparison.before.key));
  diff.doubts = open_doubts(job, feed, pass, diff.source_fields);
  return comparison;
}

}  // namespace

Comparison compare_file(const ImportJob& job, const File& file, const std::string& charset,
                        bool releases_prices) {
  if (!job.options.full && !job.options.dry_run) {
    try {
      return compare_feed(job, *OpenedFeed::as_last_time(file, charset, job.shop, job.store),
                          releases_prices);
    } catch (const WrongGuess&) {
      VersionStager::discard_staged(job.store, job.feed().key);
    }
  }
  return compare_feed(job, OpenedFeed(file, charset, job.shop, job.store), releases_prices);
}

Comparison compare_push(const ImportJob& job, Delta& delta, bool& confirms) {
  Comparison comparison = start_comparison(job);
  Diff& diff = comparison.diff;
  const FeedKey key = comparison.before.key;
  const bool has_stopped = has_stopped_pushing(comparison.before, job.now);
  DiffStage stage(job, comparison, delta.size() + (has_stopped ? job.store.records().count_heads(key) : 0));
  if (delta.size() > std::ssize(delta.removals())) {
    const ShopSettings settings = Delta::settings_for(job.shop);
    const OpenedFeed feed(delta.file(), "", settings, job.store);
    Delta::check(feed.plan());
    const auto take = [&](const MappedRecord& record) {
      delta.needed_other_rows = delta.needed_other_rows || record.mapped.needed_other_rows;
      return record.lacks_price_field ? (delta.end_at(record.line, feed.plan()), false) : stage.take(record);
    };
    diff.doubts = open_doubts(job, feed, map_feed(feed, {}, {.take_mapped = take}, job.options), {});
  }
  // A head that is in the table, and that no record has claimed, is removed.
  for (const std::string& id : delta.removals()) {
    diff.heads.find_or_add(id);
  }
  // A push confirms the shop, which must not bring back the old prices of one that had stopped.
  const bool has_offers = diff.counts.offers > 0;
  diff.starts_afresh = has_stopped && has_offers;
  if (diff.starts_afresh) {
    job.store.records().for_each_head(key, [&](const Head& head) { diff.heads.find(head.id); });
  }
  stage.finish();
  confirms = has_offers || (diff.counts.removed > 0 && !has_stopped);
  diff.evidence.extent = Extent::delta;
  diff.evidence.delta_size = delta.is_of_single_calls ? 1 : delta.size();
  diff.stamp = delta.stamp;
  return comparison;
}

Comparison compare_past_run(const ImportJob& job, RunId run) {
  Comparison comparison = start_comparison(job);
  HeadTable& heads = comparison.diff.heads;
  Records records = job.store.records();
  const VersionId first_too_new = records.first_after(comparison.before.key, run);
  const Time then = job.store.runs().find(comparison.before.key, run).value().time;
  DiffStage stage(job, comparison, 0);
  std::vector<HeadTable::Slot> slots(heads.size());
  std::iota(slots.begin(), slots.end(), 0);
  std::ranges::sort(slots, {}, [&](HeadTable::Slot slot) {
    return heads[slot].version;
  });  // So that each page is read once.
  Version past;
  MappedRecord record;
  for (const HeadTable::Slot slot : slots) {
    HeadTable::Entry& entry = heads[slot];
    const bool is_from_then = entry.version < first_too_new;
    if (const auto until = heads.lingers_until(slot);
        until && *until - job.shop.price_grace <= then && is_from_then) {
      entry.fate = HeadTable::Fate::unreadable;  // It lingered then too, and its grace does not start anew.
      continue;
    }
    if (is_from_then && entry.stored == Presence::usable && !entry.withheld) {
      stage.differ.take_known({{{slot, 0}}});
      continue;
    }
    bool exists =
        records.load(is_from_then ? entry.version : stage.builder.load_current(slot)->previous, past);
    while (exists && past.id >= first_too_new) {
      exists = records.load(past.previous, past);
    }
    if (exists && !past.deleted) {
      record.mapped.offer.id = past.offer.id;
      record.digest = digest_of(past.offer);
      record.source_hash =
          record.digest == entry.digest && entry.stored == Presence::usable ? entry.source_hash : 0;
      stage.builder.restore(stage.differ.take(record).value(), past);
    }
  }
  stage.finish();
  AcceptedFile& file = comparison.diff.file = comparison.before.accepted.value();
  file.fingerprint = 0;
  job.store.runs().read_file_size(run, file);
  comparison.diff.evidence.size = file.size;
  return comparison;
}

}  // namespace pricefeed
