#include "import/push/free_records.hpp"

#include "store/records/backdated.hpp"
#include "store/records/record_writer.hpp"

namespace pricefeed {
namespace {

using Fate = HeadTable::Fate;

FeedState swept_feed(Store& store, const std::string& feed) {
  if (!store.feeds().find(feed)) {
    Transaction transaction = store.write(Store::Durability::lazy);
    store.feeds().create(feed, true);
    transaction.commit();
  }
  FeedState state = store.feeds().find(feed).value();
  VersionStager::discard_staged(store, state.key);
  return state;
}

}  // namespace

FreeRecords::FreeRecords(Store& store, const std::string& feed, std::int64_t most,
                         const ImportOptions& options)
    : store_(store),
      options_(options),
      lock_(store.folder(), feed, options.stop),
      state_(swept_feed(store, feed)),
      heads_(store, state_.key, Extent::delta, records_.texts),
      stager_(store, state_.key, most) {}

void FreeRecords::write(std::string_view id, std::string payload) {
  throw_if_stopped(options_.stop);
  const HeadTable::Slot slot = heads_.find_or_add(id);
  HeadTable::Entry& entry = heads_[slot];
  Version before;
  if (slot == numbers_.size()) {
    numbers_.push_back(store_.records().load(entry.version, before) ? before.number : 0);
  }
  Offer record;
  record.id = id;
  record.extra = std::move(payload);
  const bool removes = record.extra.empty();
  const bool exists = entry.fate == Fate::unseen ? entry.is_live() : entry.fate != Fate::removed;
  const Hash digest = digest_of(record);
  if (exists ? digest == entry.digest : removes) {
    return;
  }
  before.id = entry.version;
  before.number = numbers_[slot];
  entry.version = stager_.add(record, before.id != 0 ? &before : nullptr, removes);
  entry.digest = digest;
  entry.fate = removes ? Fate::removed : entry.is_live() ? Fate::changed : Fate::added;
  numbers_[slot] = stager_.last_number();
}

Counts FreeRecords::commit(std::optional<Time> stamp) {
  stager_.finish();
  const Time now = records_.now = options_.clock();
  records_.batch = stager_.batch();
  Findings findings;
  Transaction transaction = store_.write(Store::Durability::full);
  for (HeadTable::Slot slot = 0; slot < heads_.size(); ++slot) {
    findings.count(heads_[slot].fate);
    if (heads_[slot].needs_version()) {
      heads_.place_version(slot, records_);
    } else {
      Backdated(store_).reassert(state_.key, heads_.id(slot), {stamp.value_or(now), now});
    }
  }
  heads_.sort(records_);
  RecordWriter(store_).write(records_, 0, stamp);
  transaction.commit();
  return findings.counts;
}

}  // namespace pricefeed
