#include "import/stages/head_table.hpp"

#include <algorithm>

#include "model/thresholds.hpp"
#include "store/catalog/made_products.hpp"

namespace pricefeed {

HeadTable::HeadTable(Store& store, FeedKey feed, Extent extent, TextPool& ids)
    : store_(&store), feed_(feed), extent_(extent), ids_(ids) {
  if (extent == Extent::whole) {
    store.records().scan_standings(feed, [&](const Standing& head) { append(head); });
    stored_count_ = size();
    for (const std::string& made : MadeProducts(store).ids_in(feed)) {
      if (const auto slot = find(made)) {
        entries_[*slot].is_made = true;
      }
    }
  }
}

HeadTable::HeadTable(std::span<const Head> heads, TextPool& ids) : has_all_ids_(true), ids_(ids) {
  for (const Head& head : heads) {
    append(head);
    name(size() - 1, head.id);
  }
}

void HeadTable::append(const Standing& head) {
  if (head.lingers_until) {
    deadlines[size()] = *head.lingers_until;
  }
  entries_.push_back({.version = head.version,
                      .digest = head.digest.value_or(0),
                      .serial = static_cast<std::uint32_t>(head.record),
                      .stored = head.presence(),
                      .is_absurd = any(head.offline.absurd())});
}

void HeadTable::name(Slot slot, std::string_view id) {
  by_id_.insert(hash_of(id), slot);
  entries_[slot].id = ids_.add(id);
}

/// False once all ids are in memory. They are loaded when the look-ups have cost as much as that does.
bool HeadTable::may_look_up() {
  if (!has_all_ids_ && extent_ == Extent::whole && ++lookups_ * threshold::ids_per_lookup > stored_count_) {
    has_all_ids_ = true;
    Slot slot = 0;
    store_->records().scan_ids(feed_, [&](RecordNumber number, std::string_view id) {
      if (slot < stored_count_ && number == record(slot)) {
        entries_[slot++].id = ids_.add(id);
      }
    });
    by_id_ = {};
    by_id_.insert_all(size(), [&](Slot one) { return std::optional(hash_of(ids_[entries_[one].id])); });
  }
  return !has_all_ids_;
}

std::string_view HeadTable::id(Slot slot) {
  if (entries_[slot].id.size == 0 && may_look_up()) {
    name(slot, store_->records().id_of(record(slot)));
  }
  return ids_[entries_[slot].id];
}

std::optional<HeadTable::Slot> HeadTable::find(std::string_view wanted) {
  const bool looks_up = may_look_up();
  const auto known =
      by_id_.find(hash_of(wanted), [&](Slot slot) { return ids_[entries_[slot].id] == wanted; });
  if (known || !looks_up) {
    return known;
  }
  const auto slot = extent_ == Extent::whole ? find_among_stored(wanted) : load(wanted);
  if (slot) {
    name(*slot, wanted);
  }
  return slot;
}

std::optional<HeadTable::Slot> HeadTable::find_among_stored(std::string_view id) const {
  const auto serial = static_cast<std::uint32_t>(store_->records().number_of(feed_, id).value_or(0));
  const std::span stored(entries_.begin(), stored_count_);
  const auto found = std::ranges::lower_bound(stored, serial, {}, &Entry::serial);
  return found != stored.end() && found->serial == serial
             ? std::optional(static_cast<Slot>(found - stored.begin()))
             : std::nullopt;
}

std::optional<HeadTable::Slot> HeadTable::load(std::string_view id) {
  const auto head = store_->records().head(feed_, id);
  if (!head) {
    return std::nullopt;
  }
  append(*head);
  entries_[size() - 1].is_made = MadeProducts(*store_).find(id) && store_->feeds().catalog().key == feed_;
  return size() - 1;
}

HeadTable::Slot HeadTable::find_or_add(std::string_view id) {
  if (const auto known = find(id)) {
    return *known;
  }
  entries_.push_back({});
  name(size() - 1, id);
  return size() - 1;
}

Placement& HeadTable::place_version(Slot slot, Placements& placements) {
  id(slot);
  const Entry& entry = entries_[slot];
  placements.records.push_back(Placement{.record = entry.stored == Presence::absent ? slot : record(slot),
                                         .id = entry.id,
                                         .version = entry.version,
                                         .digest = entry.digest,
                                         .was = entry.stored,
                                         .is_removed = entry.fate == Fate::removed,
                                         .has_new_version = true});
  return placements.records[placements.records.size() - 1];
}

void HeadTable::sort(Placements& placements) {
  struct NewRecord {
    std::uint64_t sort_key;  ///< Eight bytes of its id, so that sorting seldom has to look the id up.
    Slot slot;
  };
  by_id_ = {};
  LargeArray<NewRecord> added;
  std::string_view shared;
  for (const Placement& one : placements.records) {
    if (one.was == Presence::absent) {
      const std::string_view own = placements.id_of(one);
      shared = added.empty() ? own : std::string_view(shared.begin(), std::ranges::mismatch(shared, own).in1);
      added.push_back({0, static_cast<Slot>(one.record)});
    }
  }
  for (auto& [sort_key, slot] : added) {
    const std::string_view rest = id(slot).substr(shared.size());
    for (std::size_t at = 0; at < sizeof sort_key; ++at) {
      sort_key = sort_key << 8 | (at < rest.size() ? static_cast<unsigned char>(rest[at]) : 0U);
    }
  }
  std::ranges::sort(added, [&](const NewRecord& one, const NewRecord& other) {
    return one.sort_key != other.sort_key ? one.sort_key < other.sort_key : id(one.slot) < id(other.slot);
  });
  auto serial = static_cast<std::uint32_t>(store_->records().last_number(feed_));
  for (const NewRecord& one : added) {
    entries_[one.slot].serial = ++serial;
  }
  for (Placement& one : placements.records) {
    one.record = one.was == Presence::absent ? record(static_cast<Slot>(one.record)) : one.record;
  }
  placements.sort();
}

}  // namespace pricefeed
