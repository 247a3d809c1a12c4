#include "search/indexing.hpp"

#include <fmt/format.h>

#include "model/thresholds.hpp"
#include "search/terms.hpp"
#include "search/unstored_files.hpp"
#include "store/fault.hpp"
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
