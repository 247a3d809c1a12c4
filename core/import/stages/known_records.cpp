#include "import/stages/known_records.hpp"

#include <algorithm>

#include "store/records/stream.hpp"

namespace pricefeed {

namespace {

/// The file's first entry has no record, and stands for the reading. The others are sorted.
struct SavedHash {
  RecordNumber record;
  Hash mixed;
};

/// A restored backup gives version ids again, and has another epoch.
Hash stamp_of_reading(Store& store, Hash reading) {
  return reading ^ static_cast<Hash>(Stream(store).epoch());
}

Hash mix_with_version(Hash hash, const HeadTable::Entry& entry) {
  return hash ^ static_cast<Hash>(entry.version);
}

bool has_row_for(std::string_view id, const Overlays& overlays) {
  // The id itself may have an @, so each is tried as the one before a seller.
  for (std::size_t end = 0; end != std::string_view::npos;) {
    end = id.find('@', end + 1);
    if (std::ranges::any_of(overlays,
                            [&](const auto& overlay) { return overlay->has_id(id.substr(0, end)); })) {
      return true;
    }
  }
  return false;
}

}  // namespace

SourceHashes::SourceHashes(Store& store, const HeadTable& heads, Hash reading) {
  LargeArray<SavedHash> entries;
  entries.reserve(heads.size() + 1);
  entries.push_back({0, stamp_of_reading(store, reading)});
  for (HeadTable::Slot slot = 0; slot < heads.size(); ++slot) {
    if (heads[slot].is_claimed() && heads[slot].source_hash != 0) {
      entries.push_back({heads.record(slot), mix_with_version(heads[slot].source_hash, heads[slot])});
    }
  }
  // Only the new records are out of order.
  const RecordNumber last_stored = store.records().last_number(feed_of(entries[entries.size() - 1].record));
  std::ranges::sort(
      std::ranges::find_if(entries, [&](const SavedHash& one) { return one.record > last_stored; }),
      entries.end(), {}, &SavedHash::record);
  file_ = File::nameless(StateFolder::make_private(store.folder().hashes_folder()));
  file_->append({reinterpret_cast<const char*>(entries.begin()), entries.size() * sizeof(SavedHash)});
}

void SourceHashes::save(const StateFolder& folder, const std::string& feed) const {
  if (file_) {
    std::filesystem::remove(folder.hashes_folder() / feed);
    file_->link_as(folder.hashes_folder() / feed);
  }
}

void SourceHashes::load(Store& store, const std::string& feed, Hash reading, HeadTable& heads) {
  const auto file = File::open_if_there(store.folder().hashes_folder() / feed);
  LargeArray<SavedHash> saved(heads.size() + 1, {});
  if (!file ||
      file->read_at(0, {reinterpret_cast<char*>(saved.begin()), saved.size() * sizeof(SavedHash)}) == 0 ||
      saved[0].mixed != stamp_of_reading(store, reading)) {
    return;
  }
  const SavedHash* next = saved.begin();
  for (HeadTable::Slot slot = 0; slot < heads.size(); ++slot) {
    next = std::find_if(next, std::cend(saved),
                        [&](const SavedHash& one) { return one.record >= heads.record(slot); });
    // The return of a record that lingers is a change, and an absurd price is judged again.
    if (HeadTable::Entry& entry = heads[slot]; next != saved.end() && next->record == heads.record(slot) &&
                                               entry.stored == Presence::usable && !entry.is_absurd) {
      entry.source_hash = mix_with_version(next->mixed, entry);
    }
  }
}

KnownRecords::KnownRecords(HeadTable& heads, const Overlays& overlays) : hashes_(heads.size(), 0) {
  index_.insert_all(heads.size(), [&](HeadTable::Slot slot) {
    const Hash hash = heads[slot].source_hash;
    return hash == 0 || (!overlays.empty() && has_row_for(heads.id(slot), overlays))
               ? std::nullopt
               : std::optional(hashes_[slot] = hash);
  });
}

}  // namespace pricefeed
