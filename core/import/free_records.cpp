#include "import/free_records.hpp"

namespace pricefeed {
namespace {

using Fate = Ledger::Fate;

FeedState swept_feed(Store& store, const std::string& feed) {
  if (!store.feeds().find(feed)) {
    Transaction transaction = store.write(Store::Durability::lazy);
    store.feeds().create(feed, true);
    transaction.commit();
  }
  FeedState state = store.feeds().find(feed).value();
  sweep(store, state.key);
  return state;
}

}  // namespace

FreeRecords::FreeRecords(Store& store, const std::string& feed, std::int64_t most,
                         const ImportOptions& options)
    : store_(store),
      options_(options),
      lock_(store.folder(), feed, options.stop),
      state_(swept_feed(store, feed)),
      ledger_(store, state_, Ledger::Extent::on_demand),
      stager_(store, state_.key, most, false) {}

void FreeRecords::write(std::string_view id, std::string payload) {
  if (options_.stop.stop_requested()) {
    throw Interrupted();
  }
  const auto known = ledger_.find(id);
  const Ledger::Slot slot = known ? *known : ledger_.add(id);
  Ledger::Entry& entry = ledger_[slot];
  Version before;
  if (slot == numbers_.size()) {
    numbers_.push_back(store_.versions().load(entry.version, before) ? before.number : 0);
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
  entry.version = stager_.add(record, before.id != 0 ? &before : nullptr, removes, std::nullopt);
  entry.digest = digest;
  entry.fate = removes ? Fate::removed : entry.is_live() ? Fate::changed : Fate::added;
  numbers_[slot] = stager_.last_number();
}

Counts FreeRecords::commit(std::optional<Time> stamp) {
  stager_.finish();
  Counts counts;
  const Time now = options_.clock();
  Transaction transaction = store_.write(Store::Durability::full);
  for (Ledger::Slot slot = 0; slot < ledger_.size(); ++slot) {
    const Ledger::Entry& entry = ledger_[slot];
    if (entry.fate == Fate::unseen) {
      store_.backdated().reassert(state_.key, ledger_.id(slot), {stamp.value_or(now), now});
      continue;
    }
    ++(entry.fate == Fate::added     ? counts.added
       : entry.fate == Fate::changed ? counts.changed
                                     : counts.removed);
    Head head;
    head.id = ledger_.id(slot);
    head.version = entry.version;
    head.digest = entry.fate == Fate::removed ? std::nullopt : std::optional(entry.digest);
    entry.stored == Ledger::Stored::absent ? store_.heads().insert(state_.key, {&head, 1})
                                           : store_.heads().replace(state_.key, head);
  }
  if (stager_.batch() != 0) {
    store_.versions().commit_batch(stager_.batch(), {0, now, stamp.value_or(now)});
  }
  transaction.commit();
  return counts;
}

}  // namespace pricefeed
