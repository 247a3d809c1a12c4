#include "import/diff_stage.hpp"
#include "import/mapping_pipeline.hpp"
#include "import/open_doubts.hpp"

namespace pricefeed {

namespace {

Comparison compare_feed(const ImportJob& job, const OpenedFeed& feed, bool releases_prices) {
  Comparison comparison = start_comparison(job);
  Diff& diff = comparison.diff;
  DiffStage stage(job, comparison, feed.file_size(), releases_prices);
  diff.file.reading = feed.reading();
  const FeedPass pass = map_feed(
      feed, job.options.full ? KnownRecords() : KnownRecords(diff.heads, comparison.before, feed.reading()),
      {[&](auto known) { stage.differ.take_known(known); },
       [&](const MappedRecord& record) {
         stage.take(record);
         return true;
       }},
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

}  // namespace pricefeed
