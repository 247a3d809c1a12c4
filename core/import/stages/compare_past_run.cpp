#include <future>
#include <vector>

#include "import/stages/diff_stage.hpp"

namespace pricefeed {

namespace {

/// An offer's current version, and the one that it had after the run.
struct VersionsToSwap {
  HeadTable::Slot slot = 0;
  Version current;
  Version past;
  bool existed = false;
  Hash past_digest = 0;
};

void copy_texts(const Offer& from, Offer& to) {
  for (const auto text : shared_texts) {
    to.*text = from.*text;
  }
}

/// Reads those versions in groups, on a connection of its own, so that another thread can do it.
class PastVersionReader {
 public:
  /// The versions from `first_too_new` on were committed after the run.
  PastVersionReader(const StateFolder& folder, const HeadTable& heads, std::span<const HeadTable::Slot> slots,
                    VersionId first_too_new)
      : store_(folder.path(), Store::Access::read),
        heads_(heads),
        unread_(slots),
        first_too_new_(first_too_new) {}

  /// Reads the next group, which is empty at the end.
  void read(std::vector<VersionsToSwap>& group) {
    constexpr std::size_t most_bytes = std::size_t{2} << 20;
    const Transaction snapshot = store_.snapshot();
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < unread_.size() && bytes < most_bytes; ++count) {
      VersionsToSwap& offer = count < group.size() ? group[count] : group.emplace_back();
      read(unread_[count], offer);
      bytes += sizeof offer + footprint_of(offer.current.offer) + footprint_of(offer.past.offer);
    }
    group.resize(count);
    unread_ = unread_.subspan(count);
  }

 private:
  void read(HeadTable::Slot slot, VersionsToSwap& offer) {
    Records records = store_.records();
    offer.slot = slot;
    offer.existed = records.load_without_texts(heads_[slot].version, offer.current);
    VersionId next = offer.current.id < first_too_new_ ? offer.current.id : offer.current.previous;
    while (offer.existed && (offer.existed = records.load(next, offer.past)) && next >= first_too_new_) {
      next = offer.past.previous;
    }
    if (offer.existed && offer.current.row_with_texts() == offer.past.row_with_texts()) {
      copy_texts(offer.past.offer, offer.current.offer);
    } else {
      records.load(offer.current.id, offer.current);
    }
    offer.existed = offer.existed && !offer.past.deleted;
    offer.past_digest = digest_of(offer.past.offer);
  }

  Store store_;
  const HeadTable& heads_;
  std::span<const HeadTable::Slot> unread_;
  VersionId first_too_new_;
};

void restore(VersionsToSwap& offer, DiffStage& stage, MappedRecord& record) {
  std::swap(record.mapped.offer, offer.past.offer);
  record.digest = offer.past_digest;
  record.keys = keys_of_offer(record.mapped.offer);
  stage.builder.provide(offer.current);
  stage.take(record);
}

}  // namespace

Comparison compare_past_run(const ImportJob& job, RunId run) {
  Comparison comparison = start_comparison(job);
  const VersionId first_too_new = job.store.records().first_after(comparison.before.key, run);
  const Time then = job.store.runs().find(comparison.before.key, run).value().time;
  DiffStage stage(job, comparison, 0);
  HeadTable& heads = stage.heads;

  LargeArray<HeadTable::Slot> to_look_up;
  for (HeadTable::Slot slot = 0; slot < heads.size(); ++slot) {
    HeadTable::Entry& entry = heads[slot];
    if (entry.is_made) {
      continue;
    }
    const bool is_from_then = entry.version < first_too_new;
    if (entry.stored == Presence::lingering && heads.deadlines.at(slot) - job.shop.price_grace <= then &&
        is_from_then) {
      entry.fate = HeadTable::Fate::unreadable;  // It lingered then too, and its grace does not start anew.
    } else if (is_from_then && entry.stored == Presence::usable && !entry.is_absurd) {
      stage.differ.take_known({{{slot, 0}}});
    } else {
      to_look_up.push_back(slot);
    }
  }
  sort_by_version(to_look_up, heads);

  PastVersionReader reader(job.store.folder(), heads, to_look_up, first_too_new);
  std::vector<VersionsToSwap> group;
  std::vector<VersionsToSwap> next_group;
  MappedRecord record;
  for (reader.read(group); !group.empty(); std::swap(group, next_group)) {
    auto reading = std::async(std::launch::async, [&] { reader.read(next_group); });
    for (VersionsToSwap& offer : group) {
      if (offer.existed) {
        restore(offer, stage, record);
      }
    }
    reading.get();
  }
  stage.finish();
  // An offer whose values stay may still have spans that are now undone.
  Placements& offers = comparison.diff.records;
  job.store.records().for_each_placed_after(
      offers.feed, run, [&, known = offers.records.size()](const Head& head) {
        offers.has(head.record, known) ? void() : void(offers.add(head));
      });
  offers.sort();
  AcceptedFile& file = comparison.diff.file = comparison.before.accepted.value();
  file.fingerprint = 0;
  job.store.runs().read_file_size(run, file);
  comparison.diff.evidence.size = file.size;
  return comparison;
}

}  // namespace pricefeed
