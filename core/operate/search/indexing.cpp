#include "operate/search/indexing.hpp"

#include <fmt/format.h>

#include "base/os/worker.hpp"
#include "base/text/text.hpp"
#include "import/stages/supplements.hpp"
#include "model/thresholds.hpp"
#include "operate/inspect/source_records.hpp"
#include "operate/search/terms.hpp"
#include "store/fault.hpp"
#include "store/feeds/supplements.hpp"
#include "store/records/stream.hpp"

namespace pricefeed {

namespace {

std::string entry_terms(FeedKey feed, const Offer& record) {
  return fmt::format("{} {}", feed_term(feed), fmt::join(terms_of(record), " "));
}

/// Returns false when there were none to add.
bool add_some_versions(Store& store, SearchIndex& index) {
  const Transaction snapshot = store.snapshot();
  const std::vector<VersionRange> missing = versions_after(store, index.cursor());
  if (missing.empty()) {
    return false;
  }
  index.add_versions([&](const SearchIndex::AddVersion& add) {
    VersionId left = threshold::indexed_per_transaction;
    for (VersionRange range : missing) {
      const bool is_cut = range.end - range.first > left;
      range.end = is_cut ? range.first + left : range.end;
      FindableRecords(store).for_each(range, [&](VersionId version, const Offer& record) {
        add(version, entry_terms(range.feed, record));
      });
      if (is_cut) {
        return SearchIndex::Cursor{range.position, range.end};
      }
      left -= range.end - range.first;
    }
    return SearchIndex::Cursor{missing.back().position + 1, 0};
  });
  return true;
}

void follow_kept_files(Store& store, const Settings& settings, SearchIndex& index,
                       const std::stop_token& stop) {
  std::map<FeedKey, Hash> stamps = index.file_stamps();
  for (const UnstoredFiles& files : UnstoredFiles::all(store, settings)) {
    if (std::exchange(stamps[files.feed()], 0) != files.stamp()) {
      index.replace_unstored(files.feed(), files.stamp(), [&](const SearchIndex::AddUnstored& add) {
        files.for_each(store, stop, [&](const UnstoredRecord& record, const Offer& offer) {
          add(record, entry_terms(record.feed, offer));
        });
      });
    }
  }
  for (const auto& [feed, stamp] : stamps) {
    if (stamp != 0) {
      index.replace_unstored(feed, 0, [](const SearchIndex::AddUnstored&) {});
    }
  }
}

}  // namespace

UnstoredFiles::UnstoredFiles(Store& store, const FeedState& feed, ShopPointer shop)
    : feed_(feed.key), shop_(std::move(shop)), stamp_(shop_->reading_fingerprint) {
  if (feed.accepted && !feed.accepted->was_pushed()) {
    files_.push_back({feed.accepted->checksum, feed.accepted->charset, Outcome::published});
  }
  if (const auto verdict = store.feeds().verdict(feed.key);
      verdict && !is_accepted(verdict->report.outcome)) {
    files_.push_back({verdict->checksum, verdict->charset, verdict->report.outcome});
  }
  for (const Kept& file : files_) {
    stamp_ = hash_of(file.checksum, hash_of(name_of(file.outcome), stamp_));
  }
  stamp_ |= 1;
}

std::vector<UnstoredFiles> UnstoredFiles::all(Store& store, const Settings& settings) {
  std::vector<UnstoredFiles> found;
  for (const FeedKey key : FindableRecords(store).feeds_with_unstored()) {
    if (const FeedState feed = store.feeds().at(key); const ShopPointer shop = settings.find(feed.name)) {
      found.push_back({store, feed, shop});
    }
  }
  std::erase_if(found, [](const UnstoredFiles& one) { return one.files_.empty(); });
  return found;
}

std::int64_t UnstoredFiles::size(Store& store) const {
  std::int64_t bytes = 0;
  for (const Kept& kept : files_) {
    const auto file = store.folder().open_kept(shop_->id, kept.checksum);
    bytes += file ? content_size(*file) : 0;
  }
  for (const SupplementState& supplement : Supplements(store).of(feed_)) {
    const auto file = store.folder().open_kept(shop_->id, supplement.checksum);
    bytes += file ? content_size(*file) : 0;
  }
  return bytes;
}

void UnstoredFiles::for_each(Store& store, const std::stop_token& stop,
                             const std::function<void(const UnstoredRecord&, const Offer&)>& visit) const {
  Offer offer;
  for (const Kept& kept : files_) {
    const auto take = [&](const Mapped& mapped, const FieldValues& fields) {
      throw_if_stopped(stop);
      const bool is_usable = mapped.status == Mapped::Status::usable;
      const bool is_filtered =
          mapped.status == Mapped::Status::filtered || mapped.status == Mapped::Status::outranked;
      offer.id = mapped.offer.id;
      offer.title = title_in(mapped, fields);
      offer.brand = fields.first(Field::brand);
      offer.gtin = joined(fields.all(Field::gtin), "|", std::identity());
      offer.mpn = fields.first(Field::mpn);
      offer.url = fields.first(Field::url);
      const std::string_view state = is_filtered                 ? "filtered"
                                     : !is_usable                ? "skipped"
                                     : is_accepted(kept.outcome) ? "not imported"
                                                                 : name_of(kept.outcome);
      visit({feed_, offer.id, offer.title, std::string(state)}, offer);
    };
    if (const auto file = store.folder().open_kept(shop_->id, kept.checksum)) {
      for_each_unstored({store, *shop_, *file, kept.charset, overlays_for(store, *shop_, kept.checksum)},
                        take);
    }
  }
}

Hash index_stamp(Store& store) {
  return hash_of(fmt::format("{} {}", terms_version, Stream(store).epoch()));
}

std::string feed_term(FeedKey feed) {
  return fmt::format("_f{}", feed);
}

std::vector<VersionRange> versions_after(Store& store, SearchIndex::Cursor cursor) {
  std::vector<VersionRange> ranges = FindableRecords(store).commits_from(cursor.position);
  if (!ranges.empty() && ranges.front().position == cursor.position) {
    ranges.front().first = std::clamp(cursor.version, ranges.front().first, ranges.front().end);
  }
  return ranges;
}

bool extend_search_index(Store& store, const Settings& settings, const std::stop_token& stop) {
  try {
    SearchIndex index = SearchIndex::open_to_write(store.folder(), index_stamp(store));
    if (add_some_versions(store, index) && !versions_after(store, index.cursor()).empty()) {
      return true;
    }
    follow_kept_files(store, settings, index, stop);
    if (index.is_mostly_outdated(store.feeds().site_counts().offers + store.feeds().catalog().offers)) {
      SearchIndex::discard(store.folder());
    }
    return false;
  } catch (const DatabaseFault&) {  // If it is the main database that is damaged, its own alert says so.
    SearchIndex::discard(store.folder());
    throw std::runtime_error("it met damage, and builds its index anew");
  }
}

}  // namespace pricefeed
