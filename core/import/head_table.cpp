#include "import/head_table.hpp"

#include "model/offline_reason.hpp"
#include "store/made_products.hpp"

namespace pricefeed {

HeadTable::HeadTable(Store& store, FeedKey feed, Extent extent) {
  if (extent == Extent::delta) {
    is_made_ = [&store, feed](std::string_view id) { return MadeProducts(store).has(feed, id); };
    load_one_ = [&store, feed](std::string_view id, const Records::VisitHead& visit) {
      store.records().visit_head(feed, id, visit);
    };
  } else {
    store.records().scan_heads(feed, [&](const Head& head) { append(head); });
    index_all();
    MadeProducts(store).for_each_id(feed, [&](std::string_view made) {
      if (const auto slot = find_loaded(made)) {
        entries_[*slot].is_made = true;
      }
    });
  }
}

HeadTable::HeadTable(std::span<const Head> heads) {
  for (const Head& head : heads) {
    append(head);
  }
  index_all();
}

void HeadTable::append(const Head& head) {
  if (head.lingers_until) {
    deadlines[size()] = *head.lingers_until;
  }
  withheld_as_stored_ += head.withheld && !head.lingers_until ? 1 : 0;
  entries_.push_back({.id = ids_.add(head.id),
                      .version = head.version,
                      .digest = head.digest.value_or(0),
                      .source_hash = head.source_hash,
                      .stored = head.presence(),
                      .matched = head.match.found(),
                      .withheld = head.withheld});
}

void HeadTable::index_all() {
  by_id_.insert_all(size(), [&](Slot slot) { return std::optional(hash_of(id(slot))); });
}

std::optional<HeadTable::Slot> HeadTable::find_loaded(std::string_view wanted) const {
  return by_id_.find(hash_of(wanted), [&](Slot slot) { return id(slot) == wanted; });
}

std::optional<HeadTable::Slot> HeadTable::find(std::string_view wanted) {
  std::optional<Slot> found = find_loaded(wanted);
  if (!found && load_one_) {
    load_one_(wanted, [&](const Head& head) {
      by_id_.insert(hash_of(wanted), found.emplace(size()));
      append(head);
      entries_[size() - 1].is_made = is_made_(head.id);
    });
  }
  return found;
}

HeadTable::Slot HeadTable::find_or_add(std::string_view id) {
  if (const auto known = find(id)) {
    return *known;
  }
  by_id_.insert(hash_of(id), size());
  entries_.push_back({ids_.add(id)});
  return size() - 1;
}

Head HeadTable::head(Slot slot) const {
  const Entry& entry = entries_[slot];
  if (entry.fate == Fate::removed) {
    return {id(slot), entry.version};
  }
  // A withheld record is judged again in each import, so it must not be passed over.
  return {id(slot),
          entry.version,
          entry.digest,
          entry.withheld ? 0 : entry.source_hash,
          entry.fate == Fate::unreadable ? std::optional(deadlines.at(slot)) : std::nullopt,
          entry.withheld};
}

std::optional<Time> HeadTable::lingers_until(Slot slot) const {
  return entries_[slot].stored == Presence::lingering ? std::optional(deadlines.at(slot)) : std::nullopt;
}

/// A record that lingers is never known, since its return may be a change.
KnownRecords::KnownRecords(const HeadTable& heads, const FeedState& feed, Hash reading,
                           const Overlays& overlays)
    : hashes_(feed.accepted && feed.accepted->reading == reading ? heads.size() : 0, 0) {
  index_.insert_all(static_cast<HeadTable::Slot>(hashes_.size()), [&](HeadTable::Slot slot) {
    hashes_[slot] = heads[slot].stored == Presence::usable ? heads[slot].source_hash : 0;
    return hashes_[slot] != 0 ? std::optional(hashes_[slot]) : std::nullopt;
  });
  if (overlays.empty()) {
    return;
  }
  for (HeadTable::Slot slot = 0; slot < hashes_.size(); ++slot) {
    // The id itself may have an @, so each is tried as the one before a seller.
    const std::string_view id = heads.id(slot);
    const auto has_row = [&](std::string_view plain_id) {
      return std::ranges::any_of(overlays, [&](const auto& overlay) { return overlay->has_id(plain_id); });
    };
    bool is_supplemented = has_row(id);
    for (std::size_t at = 0; (at = id.find('@', at + 1)) != std::string_view::npos;) {
      is_supplemented = is_supplemented || has_row(id.substr(0, at));
    }
    hashes_[slot] = is_supplemented ? 0 : hashes_[slot];
  }
}

}  // namespace pricefeed
