#include "import/ledger.hpp"

namespace pricefeed {

Ledger::Ledger(Store& store, const FeedState& feed) {
  by_id_.reserve(static_cast<std::size_t>(feed.offers));
  by_source_.reserve(static_cast<std::size_t>(feed.offers));
  store.heads().for_each(feed.key, [&](const Head& head) {
    const Slot slot = add(head.id);
    Entry& entry = entries_.back();
    entry.version = head.version;
    entry.digest = head.digest.value_or(0);
    entry.source_hash = head.source_hash;
    entry.stored = !head.digest ? Stored::removed : head.lingers_until ? Stored::lingering : Stored::online;
    entry.matched = head.match.found();
    entry.withheld = head.withheld;
    if (head.source_hash != 0) {
      by_source_.insert(head.source_hash, slot);
    }
    if (head.lingers_until) {
      deadlines[slot] = *head.lingers_until;
    }
  });
}

std::optional<Ledger::Slot> Ledger::find(std::string_view wanted) const {
  return by_id_.find(hash_of(wanted), [&](Slot slot) { return id(slot) == wanted; });
}

std::optional<Ledger::Slot> Ledger::find_source(Hash source_hash) const {
  return by_source_.find(source_hash, [&](Slot slot) { return entries_[slot].source_hash == source_hash; });
}

Ledger::Slot Ledger::add(std::string_view id) {
  const Slot slot = size();
  entries_.push_back({ids_.add(id)});
  by_id_.insert(hash_of(id), slot);
  return slot;
}

}  // namespace pricefeed
