#include "base/os/build_info.hpp"
#include "fetch/file_date.hpp"
#include "import/stages/diff_stage.hpp"
#include "import/stages/mapping_pipeline.hpp"
#include "import/stages/open_doubts.hpp"
#include "import/stages/rereading.hpp"
#include "import/stages/seller_ids.hpp"
#include "import/stages/supplements.hpp"

namespace pricefeed {

namespace {

/// A new release may read a feed in another way, which must not change a shop's ids or prices unseen.
void weigh_upgrade(const ImportJob& job, const FeedState& before, Evidence& evidence) {
  if (!before.accepted || before.accepted->was_pushed() || job.shop.is_catalog() || evidence.offers == 0 ||
      job.store.feeds().doubts(before.key).read_by.contains(std::string(build_info::source_digest())) ||
      !obstacle_to_rereading(job.store, before).empty()) {
    return;
  }
  try {
    const RereadResult reread = reread_accepted_file(job.store, job.shop, before, job.now, job.options.stop);
    evidence.reread_prices = reread.other_prices;
    evidence.reread_ids = reread.new_ids.count > 0 ? reread.lost_ids : Tally{};
  } catch (const Refusal&) {  // Then only the other guards can judge the new file.
  }
}

}  // namespace

Comparison compare_file(const ImportJob& job, const Download& download) {
  const OpenedFeed feed(download.feed->file, download.charset, job.shop, job.store, job.now,
                        overlays_for(job.store, job.shop, download.feed->checksum,
                                     job.supplements ? &*job.supplements : nullptr));
  Comparison comparison = start_comparison(job);
  Diff& diff = comparison.diff;
  DiffStage stage(job, comparison, feed.content().size());
  SellerIds seller_ids(job.store, stage.heads, feed);
  diff.file.reading = feed.reading();
  diff.file.date = feed.content().date();
  diff.file.size = diff.evidence.size = feed.content().size();
  // For each part, whether its last record is another than the stored one.
  std::vector<bool> ends_differently(feed.content().sections().size());
  diff.parts.resize(ends_differently.size());
  for (std::size_t part = 0; part < diff.parts.size(); ++part) {
    diff.parts[part] = feed.content().name_of_part(part);
  }
  const auto enter_part = [&](std::size_t next) {
    ends_differently[std::exchange(diff.part, next)] = diff.evidence.last_record_differs;
  };
  const RecordTaker taker{[&](auto known) { stage.differ.take_known(known); },
                          [&](MappedRecord& record) {
                            seller_ids.assign(record);
                            stage.take(record);
                            return true;
                          },
                          enter_part};
  if (!job.options.full) {
    SourceHashes::load(job.store, job.shop.id, feed.reading(), stage.heads);
  }
  const FeedPass pass = map_feed(feed, KnownRecords(stage.heads, feed.overlays()), taker, job.options);
  enter_part(0);
  stage.finish();
  if (!job.options.dry_run) {
    diff.hashes = SourceHashes(job.store, stage.heads, feed.reading());
  }
  for (const auto& overlay : feed.overlays()) {
    add_warnings(diff.warnings, overlay->warnings());
  }
  if (const auto& last = comparison.before.accepted;
      last && is_outdated(diff.file.date, last->date, job.now) && diff.has_changes()) {
    diff.evidence.outdated_file = feed.content().name_of_part(0);
  }
  diff.file.ended_mid_line = pass.ended_mid_line();
  for (std::size_t at = 0; at < pass.endings.size(); ++at) {
    const bool is_empty = feed.content().sections()[at].layout->fields.empty();
    if (pass.endings[at].is_mid_line &&
        (is_empty ? pass.endings.size() > 1 && diff.evidence.vanished.count > 0 : ends_differently[at])) {
      diff.evidence.cut_off_part = feed.content().name_of_part(at);
    }
  }
  if (diff.has_changes()) {
    weigh_upgrade(job, comparison.before, diff.evidence);
  }
  diff.warnings.insert(diff.warnings.end(), feed.plan().warnings.begin(), feed.plan().warnings.end());
  diff.source_fields = source_fields_of(feed, pass, job.store.feeds().source_fields(comparison.before.key));
  diff.doubts = open_doubts(job, feed, pass, diff.source_fields);
  return comparison;
}

}  // namespace pricefeed
