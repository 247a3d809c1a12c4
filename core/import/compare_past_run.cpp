#include <future>
#include <vector>

#include "import/diff_stage.hpp"

namespace pricefeed {

namespace {

/// An offer's current version, and the one that it had after the run.
struct NowAndThen {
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
  void read(std::vector<NowAndThen>& group) {
    constexpr std::size_t most_bytes = std::size_t{2} << 20;
    const Transaction snapshot = store_.snapshot();
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < unread_.size() && bytes < most_bytes; ++count) {
      NowAndThen& offer = count < group.size() ? group[count] : group.emplace_back();
      read(unread_[count], offer);
      bytes += sizeof offer + footprint_of(offer.current.offer) + footprint_of(offer.past.offer);
    }
    group.resize(count);
    unread_ = unread_.subspan(count);
  }

 private:
  void read(HeadTable::Slot slot, NowAndThen& offer) {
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

void restore(NowAndThen& offer, DiffStage& stage, MappedRecord& record) {
  const HeadTable::Entry& entry = stage.heads[offer.slot];
  record.mapped.offer.id = offer.past.offer.id;
  record.digest = offer.past_digest;
  record.source_hash =
      record.digest == entry.digest && entry.stored == Presence::usable ? entry.source_hash : 0;
  stage.builder.restore(stage.differ.take(record).value(), offer.current, offer.past);
}

}  // namespace

Comparison compare_past_run(const ImportJob& job, RunId run) {
  Comparison comparison = start_comparison(job);
  HeadTable& heads = comparison.diff.heads;
  const VersionId first_too_new = job.store.records().first_after(comparison.before.key, run);
  const Time then = job.store.runs().find(comparison.before.key, run).value().time;
  DiffStage stage(job, comparison, 0);

  LargeArray<HeadTable::Slot> to_look_up;
  for (HeadTable::Slot slot = 0; slot < heads.size(); ++slot) {
    HeadTable::Entry& entry = heads[slot];
    if (entry.is_made) {
      continue;
    }
    const bool is_from_then = entry.version < first_too_new;
    if (const auto until = heads.lingers_until(slot);
        until && *until - job.shop.price_grace <= then && is_from_then) {
      entry.fate = HeadTable::Fate::unreadable;  // It lingered then too, and its grace does not start anew.
    } else if (is_from_then && entry.stored == Presence::usable && !entry.withheld) {
      stage.differ.take_known({{{slot, 0}}});
    } else {
      to_look_up.push_back(slot);
    }
  }
  sort_by_version(to_look_up, heads);

  PastVersionReader reader(job.store.folder(), heads, to_look_up, first_too_new);
  std::vector<NowAndThen> group;
  std::vector<NowAndThen> next_group;
  MappedRecord record;
  for (reader.read(group); !group.empty(); std::swap(group, next_group)) {
    auto reading = std::async(std::launch::async, [&] { reader.read(next_group); });
    for (NowAndThen& offer : group) {
      if (offer.existed) {
        restore(offer, stage, record);
      }
    }
    reading.get();
  }
  stage.finish();
  for (const HeadTable::Slot slot : to_look_up) {
    if (!heads[slot].needs_version() && heads[slot].version >= first_too_new) {
      comparison.diff.kept_later_versions.push_back(heads[slot].version);
    }
  }

  AcceptedFile& file = comparison.diff.file = comparison.before.accepted.value();
  file.fingerprint = 0;
  job.store.runs().read_file_size(run, file);
  comparison.diff.evidence.size = file.size;
  return comparison;
}

}  // namespace pricefeed
