#include "import/ledger.hpp"

namespace pricefeed {

Ledger::Ledger(Store& store, const FeedState& feed, Extent extent)
    : store_(&store), feed_(feed.key), extent_(extent) {
  if (is_whole()) {
    store.heads().for_each_state(feed.key, [&](const HeadState& head) { take(head); });
  }
  by_id_.insert_all(size(), [&](Slot slot) { return std::optional(hash_of(id(slot))); });
  by_source_.insert_all(size(), [&](Slot slot) {
    const Hash hash = entries_[slot].source_hash;
    return hash != 0 ? std::optional(hash) : std::nullopt;
  });
}

void Ledger::take(const HeadState& head) {
  if (head.lingers_until) {
    deadlines[size()] = *head.lingers_until;
  }
  withheld_as_stored_ += head.withheld && !head.lingers_until ? 1 : 0;
  entries_.push_back({.id = ids_.add(head.id),
                      .version = head.version,
                      .digest = head.digest.value_or(0),
                      .source_hash = head.source_hash,
                      .stored = !head.digest         ? Stored::removed
                                : head.lingers_until ? Stored::lingering
                                                     : Stored::online,
                      .matched = head.matched,
                      .withheld = head.withheld});
}

std::optional<Ledger::Slot> Ledger::find(std::string_view wanted) {
  const Hash hash = hash_of(wanted);
  const auto known = by_id_.find(hash, [&](Slot slot) { return id(slot) == wanted; });
  const auto head = known || is_whole() ? std::nullopt : store_->heads().find_state(feed_, wanted);
  if (!head) {
    return known;
  }
  by_id_.insert(hash, size());
  take(*head);
  return size() - 1;
}

std::optional<Ledger::Slot> Ledger::find_source(Hash source_hash) const {
  return by_source_.find(source_hash, [&](Slot slot) { return entries_[slot].source_hash == source_hash; });
}

void Ledger::expect_source(Hash source_hash) {
  by_source_.prefetch(source_hash);
  by_source_.find(std::exchange(expected_source_, source_hash), [&](Slot slot) {
    fetch_ahead(&entries_[slot].source_hash);
    fetch_ahead(&entries_[slot].fate);
    return true;
  });
}

Ledger::Slot Ledger::add(std::string_view id) {
  const Slot slot = size();
  entries_.push_back({ids_.add(id)});
  by_id_.insert(hash_of(id), slot);
  return slot;
}

}  // namespace pricefeed
