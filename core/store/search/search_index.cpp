#include "store/search/search_index.hpp"

#include <unordered_map>

#include "base/text/text.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

namespace {

/// The entries of unstored records are numbered from here, and those of versions by the version.
constexpr std::int64_t first_unstored_entry = std::int64_t{1} << 60;

constexpr const char* index_tables = R"sql(
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE state (stamp INTEGER, position INTEGER, version INTEGER, entries INTEGER, entries_when_built INTEGER);
CREATE VIRTUAL TABLE entries USING fts5(terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_'");
INSERT INTO entries (entries, rank) VALUES ('hashsize', 16000000);
CREATE TABLE unstored (number INTEGER PRIMARY KEY AUTOINCREMENT, feed INTEGER, digest INTEGER, id TEXT, title TEXT, state TEXT);
CREATE INDEX unstored_by_feed ON unstored (feed, digest);
CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID;  -- the terms that are all letters
CREATE TABLE files (feed INTEGER PRIMARY KEY, stamp INTEGER);
COMMIT)sql";

bool is_all_letters(std::string_view term) {
  return term.find_first_of("_0123456789") == std::string_view::npos;
}

std::filesystem::path index_file(const StateFolder& folder) {
  return folder.search_folder() / "index.db";
}

}  // namespace

SearchIndex::SearchIndex(const StateFolder& folder, bool writable)
    : database_(std::make_unique<Database>(index_file(folder), writable)) {}
SearchIndex::SearchIndex(SearchIndex&&) noexcept = default;
SearchIndex::~SearchIndex() = default;

bool SearchIndex::has_stamp(Hash stamp) {
  return database_->find<int>("SELECT 1 FROM sqlite_master WHERE name = 'state'") &&
         database_->find<Hash>("SELECT stamp FROM state") == stamp;
}

std::optional<SearchIndex> SearchIndex::open_to_read(const StateFolder& folder, Hash stamp) {
  try {
    SearchIndex index(folder, false);
    index.database_->run_script("BEGIN");
    return index.has_stamp(stamp) ? std::optional(std::move(index)) : std::nullopt;
  } catch (const SqliteError&) {  // It is not there, or is being replaced.
    return std::nullopt;
  }
}

SearchIndex SearchIndex::open_to_write(const StateFolder& folder, Hash stamp) {
  if (std::filesystem::exists(index_file(folder))) {
    if (SearchIndex index(folder, true); index.has_stamp(stamp)) {
      return index;
    }
  }
  discard(folder);
  StateFolder::make_private(folder.search_folder());
  SearchIndex index(folder, true);
  index.database_->run_script(index_tables);
  index.database_->execute("INSERT INTO state VALUES (?, 0, 0, 0, NULL)", stamp);
  return index;
}

void SearchIndex::discard(const StateFolder& folder) {
  std::error_code not_ours;
  std::filesystem::remove_all(folder.search_folder(), not_ours);
}

SearchIndex::Cursor SearchIndex::cursor() {
  Cursor cursor;
  database_->query("SELECT position, version FROM state").next(cursor.position, cursor.version);
  return cursor;
}

std::map<FeedKey, Hash> SearchIndex::file_stamps() {
  std::map<FeedKey, Hash> stamps;
  Rows rows = database_->query("SELECT feed, stamp FROM files");
  for (std::pair<FeedKey, Hash> file; rows.next(file.first, file.second);) {
    stamps.insert(file);
  }
  return stamps;
}

std::optional<std::vector<std::string>> SearchIndex::words_from(const std::string& start) {
  constexpr std::int64_t most = 30;
  auto words = database_->all<std::string>(
      "SELECT word FROM words WHERE word >= ?1 AND word < ?1 || char(1114111) LIMIT ?2", start, most);
  return is_all_letters(start) && std::ssize(words) < most ? std::optional(std::move(words)) : std::nullopt;
}

void SearchIndex::find(const std::string& query, const std::function<bool(VersionId)>& visit_version,
                       const std::function<bool(const UnstoredRecord&)>& visit_unstored) {
  const auto visit = [&](std::int64_t entry) {
    if (entry < first_unstored_entry) {
      return visit_version(entry);
    }
    UnstoredRecord record;
    const bool is_current = database_
                                ->query("SELECT feed, id, title, state FROM unstored WHERE number = ?",
                                        entry - first_unstored_entry)
                                .next(record.feed, record.id, record.title, record.state);
    return !is_current || visit_unstored(record);
  };
  Rows rows = database_->query("SELECT rowid FROM entries WHERE entries MATCH ?", query);
  for (std::int64_t entry = 0; rows.next(entry) && visit(entry);) {
  }
}

void SearchIndex::write(const std::function<void()>& work) {
  database_->run_script("PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE");
  try {
    work();
    for (const std::string& word : std::exchange(new_words_, {})) {
      database_->execute("INSERT OR IGNORE INTO words VALUES (?)", word);
    }
    database_->execute("UPDATE state SET entries = entries + ?", std::exchange(added_, 0));
    database_->run_script("COMMIT");
  } catch (...) {
    database_->roll_back();
    throw;
  }
}

void SearchIndex::add_terms(std::int64_t entry, const std::string& terms) {
  database_->execute("INSERT INTO entries (rowid, terms) VALUES (?, ?)", entry, terms);
  ++added_;
  for (const std::string_view term : split(terms, " ")) {
    if (is_all_letters(term) && !new_words_.contains(term)) {
      new_words_.emplace(term);
    }
  }
}

void SearchIndex::add_versions(const std::function<Cursor(const AddVersion&)>& fill) {
  write([&] {
    const Cursor reached =
        fill([&](VersionId version, const std::string& terms) { add_terms(version, terms); });
    database_->execute("UPDATE state SET position = ?, version = ?", reached.position, reached.version);
  });
}

void SearchIndex::replace_unstored(FeedKey feed, Hash stamp,
                                   const std::function<void(const AddUnstored&)>& fill) {
  write([&] {
    std::unordered_map<Hash, bool> is_wanted;
    for (const Hash digest : database_->all<Hash>("SELECT digest FROM unstored WHERE feed = ?", feed)) {
      is_wanted[digest] = false;
    }
    fill([&](const UnstoredRecord& record, const std::string& terms) {
      const Hash digest = hash_of(record.id, hash_of(record.title, hash_of(record.state, hash_of(terms))));
      if (is_wanted.insert_or_assign(digest, true).second) {
        add_terms(
            first_unstored_entry + database_->insert("INSERT INTO unstored VALUES (NULL, ?, ?, ?, ?, ?)",
                                                     feed, digest, record.id, record.title, record.state),
            terms);
      }
    });
    for (const auto& [digest, stays] : is_wanted) {
      if (!stays) {
        database_->execute("DELETE FROM unstored WHERE feed = ? AND digest = ?", feed, digest);
      }
    }
    database_->execute("REPLACE INTO files VALUES (?, ?)", feed, stamp);
  });
}

bool SearchIndex::is_mostly_outdated(std::int64_t records) {
  database_->execute("UPDATE state SET entries_when_built = entries WHERE entries_when_built IS NULL");
  return database_
      ->find<int>("SELECT 1 FROM state WHERE entries > 2 * max(entries_when_built, ?) + 1000000", records)
      .has_value();
}

}  // namespace pricefeed
