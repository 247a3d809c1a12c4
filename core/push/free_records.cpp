#include "push/free_records.hpp"

#include "import/stages.hpp"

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
      diff_{HeadTable(store, state_.key, Extent::delta)},
      stager_(store, state_.key, most) {}

void FreeRecords::write(std::string_view id, std::string payload) {
  throw_if_stopped(options_.stop);
  const HeadTable::Slot slot = diff_.heads.find_or_add(id);
  HeadTable::Entry& entry = diff_.heads[slot];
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
  if (entry.fate == Fate::unseen) {
    diff_.changes.push_back({slot, 0, {}});
  }
  before.id = entry.version;
  before.number = numbers_[slot];
  entry.version = stager_.add(record, before.id != 0 ? &before : nullptr, removes, std::nullopt);
  entry.digest = digest;
  entry.fate = removes ? Fate::removed : entry.is_live() ? Fate::changed : Fate::added;
  numbers_[slot] = stager_.last_number();
}

Counts FreeRecords::commit(std::optional<Time> stamp) {
  stager_.finish();
  diff_.batch = stager_.batch();
  diff_.stamp = stamp;
  for (const Change& change : diff_.changes) {
    count_fate(diff_.counts, diff_.heads[change.slot].fate);
  }
  Transaction transaction = store_.write(Store::Durability::full);
  write_heads(store_, state_.key, diff_, nullptr, 0, options_.clock());
  transaction.commit();
  return diff_.counts;
}

}  // namespace pricefeed
