#include "import/stages/diff_stage.hpp"

#include <algorithm>

#include "store/catalog/made_products.hpp"

namespace pricefeed {

Comparison start_comparison(const ImportJob& job) {
  FeedState feed = job.feed();
  if (job.shop.is_catalog() &&
      job.request.extent() == Extent::whole) {  // The guards are about its own products.
    feed.offers -= MadeProducts(job.store).count_live();
  }
  return {.before = feed,
          .shown_before = feed.offers - job.store.records().count_absurd(feed.key),
          .day_high = job.store.feeds().high_since(feed.key, job.now - std::chrono::days(1))};
}

void sort_by_version(std::span<HeadTable::Slot> slots, const HeadTable& heads) {
  std::ranges::sort(slots, {}, [&](HeadTable::Slot slot) { return heads[slot].version; });
}

DiffStage::DiffStage(const ImportJob& import, Comparison& comparison, std::int64_t most_records)
    : job(import),
      heads(job.store, comparison.before.key, job.request.extent(), comparison.diff.records.texts),
      differ(heads, comparison.diff, job.now, job.shop.price_grace),
      builder(job, comparison.before, heads, comparison.diff, most_records) {}

void DiffStage::take(const MappedRecord& record) {
  if (const auto slot = differ.take(record)) {
    builder.take(*slot, record);
    if (job.options.observe) {
      job.options.observe(record.mapped.offer);
    }
  }
}

void DiffStage::finish() {
  LargeArray<HeadTable::Slot> removed;
  differ.let_go_of_the_rest([&](HeadTable::Slot slot) { removed.push_back(slot); });
  sort_by_version(removed, heads);
  for (const HeadTable::Slot slot : removed) {
    builder.remove(slot);
  }
  builder.finish();
}

}  // namespace pricefeed
