#include "import/stages/delta.hpp"
#include "import/stages/diff_stage.hpp"
#include "import/stages/mapping_pipeline.hpp"
#include "import/stages/open_doubts.hpp"

namespace pricefeed {

namespace {

/// Whether the shop has expired by its own doing. Time in which the daemon took no pushes from it, or by
/// which the clock has jumped, does not count.
bool has_stopped_pushing(const FeedState& feed, Time now) {
  return feed.expires_at() <= now && feed.accepted &&
         (!feed.accepted->was_pushed() || feed.silent_for >= feed.expire_after);
}

}  // namespace

Comparison compare_push(const ImportJob& job, Delta& delta, bool& confirms) {
  Comparison comparison = start_comparison(job);
  Diff& diff = comparison.diff;
  const FeedKey key = comparison.before.key;
  const bool has_stopped = has_stopped_pushing(comparison.before, job.now);
  DiffStage stage(job, comparison,
                  delta.size() + (has_stopped ? job.store.records().last_number(key) - records_of(key) : 0));
  if (delta.size() > std::ssize(delta.removals())) {
    const ShopSettings settings = Delta::settings_for(job.shop);
    const OpenedFeed feed(delta.file(), "", settings, job.store, job.now);
    Delta::check(feed.plan());
    const auto take = [&](const MappedRecord& record) {
      delta.needed_other_rows = delta.needed_other_rows || record.mapped.depends_on_context;
      record.lacks_price_field ? delta.end_at(record.line, feed.plan()) : stage.take(record);
      return !record.lacks_price_field;
    };
    diff.doubts = open_doubts(job, feed, map_feed(feed, {}, {.take_mapped = take}, job.options), {});
  }
  // A head that is in the table, and that no record has claimed, is removed.
  for (const std::string& id : delta.removals()) {
    stage.heads.find_or_add(id);
  }
  // A push confirms the shop, which must not bring back the old prices of one that had stopped.
  const bool has_offers = diff.counts.offers > 0;
  diff.starts_afresh = has_stopped && has_offers;
  if (diff.starts_afresh) {
    job.store.records().for_each_head(key, [&](const Head& head) { stage.heads.find(head.id); });
  }
  stage.finish();
  confirms = has_offers || (diff.counts.removed > 0 && !has_stopped);
  diff.evidence.extent = Extent::delta;
  diff.evidence.delta_size = delta.is_of_single_calls ? 1 : delta.size();
  diff.stamp = delta.stamp;
  return comparison;
}

}  // namespace pricefeed
