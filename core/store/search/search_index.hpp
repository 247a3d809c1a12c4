#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "base/memory/hash.hpp"
#include "model/version.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A record that a shop's kept file has, and that the database lacks or has with other words.
struct UnstoredRecord {
  FeedKey feed = 0;
  std::string id;  ///< Empty when it has none.
  std::string title;
  std::string
      state;  ///< "skipped", "filtered", "held", "rejected", or "not imported" under the present settings
};

/// An FTS5 index from search terms to versions and unstored records. It is a database of its own, so writing
/// it holds up no import, and it is no part of a backup. Entries are only ever added: those that are out of
/// date are passed over, until they are so many that the index is built anew.
class SearchIndex {
 public:
  /// How far the index has come. It has all versions of earlier commits, and this commit's up to `version`.
  struct Cursor {
    Position position = 0;
    VersionId version = 0;
  };

  /// Nothing when there is no index of that database. `stamp` stands for the database and the kind of terms.
  static std::optional<SearchIndex> open_to_read(const StateFolder& folder, Hash stamp);
  /// Starts an empty index in the place of one with another stamp. Only one thread writes.
  static SearchIndex open_to_write(const StateFolder& folder, Hash stamp);
  static void discard(const StateFolder& folder);
  SearchIndex(SearchIndex&&) noexcept;
  ~SearchIndex();

  Cursor cursor();
  /// The stamps of the kept files whose unstored records it has, by feed.
  std::map<FeedKey, Hash> file_stamps();
  /// The terms that start so. Nothing if they are many, or if the start is not all letters.
  std::optional<std::vector<std::string>> words_from(const std::string& start);
  /// Visits the entries that an FTS5 query finds, until a visitor returns false.
  void find(const std::string& query, const std::function<bool(VersionId)>& visit_version,
            const std::function<bool(const UnstoredRecord&)>& visit_unstored);

  /// `terms` are separated by spaces.
  using AddVersion = std::function<void(VersionId, const std::string& terms)>;
  /// Adds in one transaction the versions that `fill` gives. It returns how far it has come.
  void add_versions(const std::function<Cursor(const AddVersion&)>& fill);
  using AddUnstored = std::function<void(const UnstoredRecord&, const std::string& terms)>;
  /// Makes the records that `fill` gives the feed's unstored ones, and writes only what differs.
  void replace_unstored(FeedKey feed, Hash stamp, const std::function<void(const AddUnstored&)>& fill);
  /// Whether most entries are out of date, on a site of so many records. Ask when the index has caught up.
  bool is_mostly_outdated(std::int64_t records);

 private:
  SearchIndex(const StateFolder& folder, bool writable);
  bool has_stamp(Hash stamp);
  void write(const std::function<void()>& work);
  void add_terms(std::int64_t entry, const std::string& terms);

  std::unique_ptr<Database> database_;
  std::int64_t added_ = 0;
  std::set<std::string, std::less<>> new_words_;
};

}  // namespace pricefeed
