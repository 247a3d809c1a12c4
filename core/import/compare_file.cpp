#include "import/diff_stage.hpp"
#include "import/mapping_pipeline.hpp"
#include "import/open_doubts.hpp"
#include "import/seller_ids.hpp"
#include "import/supplements.hpp"

namespace pricefeed {

namespace {

Comparison compare_feed(const ImportJob& job, const OpenedFeed& feed, bool releases_prices) {
  Comparison comparison = start_comparison(job);
  Diff& diff = comparison.diff;
  DiffStage stage(job, comparison, feed.content().size(), releases_prices);
  SellerIds seller_ids(job.store, diff.heads, feed);
  diff.file.reading = feed.reading();
  diff.file.date = feed.content().date();
  diff.file.size = diff.evidence.size = feed.content().size();
  const RecordTaker taker{[&](auto known) { stage.differ.take_known(known); },
                          [&](MappedRecord& record) {
                            seller_ids.assign(record);
                            stage.take(record);
                            return true;
                          },
                          [&](const std::string& part) { stage.differ.enter_part(part); }};
  const FeedPass pass = map_feed(
      feed,
      job.options.full ? KnownRecords()
                       : KnownRecords(diff.heads, comparison.before, feed.reading(), feed.overlays()),
      taker, job.options);
  stage.finish();
  for (const auto& overlay : feed.overlays()) {
    add_warnings(diff.warnings, overlay->warnings());
  }
  if (const auto& last = comparison.before.accepted;
      last && !diff.file.date.empty() && diff.file.date < last->date && !diff.changes.empty()) {
    diff.evidence.outdated_file = feed.content().name_of_part(0);
  }
  diff.file.ended_mid_line = diff.evidence.ended_mid_line = pass.ended_mid_line;
  diff.warnings.insert(diff.warnings.end(), feed.plan().warnings.begin(), feed.plan().warnings.end());
  diff.source_fields = source_fields_of(feed, pass, job.store.feeds().source_fields(comparison.before.key));
  diff.doubts = open_doubts(job, feed, pass, diff.source_fields);
  return comparison;
}

}  // namespace

Comparison compare_file(const ImportJob& job, const Download& download, bool releases_prices) {
  const File& file = download.feed->file;
  const std::string& charset = download.charset;
  const Overlays overlays = overlays_for(job.store, job.shop, download.feed->checksum,
                                         job.supplements ? &*job.supplements : nullptr);
  if (!job.options.full && !job.options.dry_run) {
    try {
      return compare_feed(job, *OpenedFeed::as_last_time(file, charset, job.shop, job.store, overlays),
                          releases_prices);
    } catch (const WrongGuess&) {
      VersionStager::discard_staged(job.store, job.feed().key);
    }
  }
  return compare_feed(job, OpenedFeed(file, charset, job.shop, job.store, overlays), releases_prices);
}

}  // namespace pricefeed
