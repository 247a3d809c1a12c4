#include "store/records/shop_copy.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text/text.hpp"
#include "feed/unpack/feed_file.hpp"
#include "store/operator/shop_edits.hpp"
#include "store/records/stream.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace pricefeed {
namespace {

struct ShopTable {
  std::string_view name;
  std::string_view shops_rows = "feed = {feed}";
  bool is_copied = true;  ///< The others are worked out again.
};

constexpr std::string_view by_record = "record BETWEEN {first_record} AND {last_record}";
constexpr std::string_view by_version = R"(version IN (
    SELECT version FROM main.batches CROSS JOIN main.versions ON version >= first_version AND version < end_version
    WHERE feed = {feed} AND position IS NOT NULL))";
constexpr std::string_view by_span = R"(span IN (
    WITH RECURSIVE chain (span) AS (
      SELECT span FROM main.heads WHERE record BETWEEN {first_record} AND {last_record}
      UNION SELECT span FROM main.former_articles WHERE feed = {feed}
      UNION SELECT previous FROM chain CROSS JOIN main.spans USING (span))
    SELECT span FROM chain))";

/// A table comes before those by which its rows are found.
constexpr auto shop_tables = std::to_array<ShopTable>({
    {"spans", by_span},
    {"holds", by_version},
    {"versions", by_version},
    {"touches", "batch IN (SELECT batch FROM main.batches WHERE feed = {feed})", false},
    {"batches", "feed = {feed} AND position IS NOT NULL"},
    {"records",
     "record IN (SELECT record FROM main.heads WHERE record BETWEEN {first_record} AND {last_record})"},
    {"heads", by_record},
    {"variant_links", by_record, false},
    {"review_queue", "feed = {feed}", false},
    {"bookmarks", "feed = {feed}", false},
    {"verdicts"},
    {"former_articles"},
    {"rollbacks"},
    {"runs"},
    {"highs"},
    {"incidents"},
    {"late_versions"},
    {"reassertions"},
    {"supplements"},
    {"source_fields"},
    {"doubts"},
    {"released_prices"},
    {"blocks"},
    {"decisions"},
    {"ignores"},
    {"shop_edits"},
    {"overrides"},
    {"feeds"},
});

/// A kind of number that each installation gives out by itself. The table NAME_numbers maps the old to the
/// new.
struct Numbering {
  std::string_view name;
  std::string_view highest;  ///< SQL for the highest that is in use.
  std::string_view columns;  ///< A name stands for that column of every table.
};

constexpr auto numberings = std::to_array<Numbering>({
    {"run", "(SELECT seq FROM main.sqlite_sequence WHERE name = 'runs')",
     "run last_run oldest_whole_run target"},
    {"batch", "(SELECT seq FROM main.sqlite_sequence WHERE name = 'batches')", "batch"},
    {"version", "(SELECT next_version FROM site)",
     "version versions.previous texts_in first_version end_version"},
    {"span", "(SELECT next_span FROM site)", "span spans.previous first_span end_span"},
    {"entry", "(SELECT max(entry) FROM main.overrides)", "entry"},
    {"position", "(SELECT position FROM site)", "position"},
});

// A shop that was paused only for its move goes on. A hold counts as a day old, so that it lasts without the
// shops that spoke against its price.
constexpr const char* after_copy = R"(
    UPDATE main.overrides SET detail = 'to run ' || (SELECT new FROM run_numbers WHERE old = 0 + substr(detail, 8))
      WHERE feed = {feed} AND action = 'rollback';
    UPDATE main.holds SET since = min(since, {day_ago}) WHERE implausible AND version IN (SELECT new FROM version_numbers);
    UPDATE main.verdicts SET report = json_replace(report, '$.run', (SELECT new FROM run_numbers WHERE old = report ->> 'run'))
      WHERE feed = {feed};
    UPDATE main.batches SET pruned = 0 WHERE feed = {feed} AND pruned > 0;
    UPDATE main.sqlite_sequence SET seq = max(seq, coalesce((SELECT max(new) FROM run_numbers), 0)) WHERE name = 'runs';
    UPDATE site SET next_version = coalesce((SELECT max(new) + 1 FROM version_numbers), next_version),
      next_span = coalesce((SELECT max(new) + 1 FROM span_numbers), next_span),
      position = coalesce((SELECT max(new) FROM position_numbers), position), commits = commits + 1, has_open_sizes = 1,
      has_variants = has_variants OR EXISTS (SELECT 1 FROM copy.versions WHERE variant_group IS NOT NULL);
    UPDATE main.feeds SET (revision, moved) = (SELECT commits, position FROM site), horizon = {horizon}, unbanded_from = NULL,
      polled_at = NULL, paused = coalesce((SELECT action <> 'resume' FROM main.overrides
        WHERE feed = {feed} AND action IN ('pause', 'rollback', 'resume') ORDER BY entry DESC LIMIT 1), 0)
      WHERE feed = {feed})";

std::string rows_of(const ShopTable& table, FeedKey feed) {
  return fmt::format(fmt::runtime(fmt::format("main.{} WHERE {}", table.name, table.shops_rows)),
                     fmt::arg("feed", feed), fmt::arg("first_record", records_of(feed)),
                     fmt::arg("last_record", records_of(feed + 1) - 1));
}

/// Null for a column that has no such numbers.
const Numbering* numbering_of(std::string_view table, const std::string& column) {
  const auto* found = std::ranges::find_if(numberings, [&](const Numbering& one) {
    return std::ranges::any_of(split(one.columns, " "), [&](std::string_view name) {
      return name == column || name == fmt::format("{}.{}", table, column);
    });
  });
  return found != numberings.end() ? found : nullptr;
}

/// SQL for a column's value in this installation.
std::string new_value_of(std::string_view table, const std::string& column, FeedKey feed) {
  const Numbering* numbering = numbering_of(table, column);
  return numbering != nullptr
             ? fmt::format("coalesce((SELECT new FROM {0}_numbers WHERE old = copied.{1}), {1})",
                           numbering->name, column)
         : column == "feed" ? std::to_string(feed)
         : column == "record" || column == "ahead_for"
             ? fmt::format("{} % {} + {}", column, records_of(1), records_of(feed))
         : column == "shelf" ? "(SELECT max(shelf) FROM shelves)"
         : column == "toml"  ? "NULL"  // An address must not come into a page of the database.
                             : column;
}

std::vector<std::string> columns_of(Database& database, std::string_view table) {
  return database.all<std::string>("SELECT name FROM pragma_table_info(?, 'main')", table);
}

std::vector<ShopTable> copied_tables() {
  std::vector<ShopTable> tables;
  std::ranges::copy_if(shop_tables, std::back_inserter(tables), &ShopTable::is_copied);
  return tables;
}

}  // namespace

ShopCopy::ShopCopy(Store& store, const std::filesystem::path& file)
    : Queries(store), file_(std::filesystem::absolute(file)) {
  database_.run_script("PRAGMA temp_store = FILE");  // A large shop has more numbers than fit in memory.
  database_.execute("ATTACH ? AS copy", file_.native());
}

ShopCopy::~ShopCopy() {
  database_.try_script("DETACH copy; PRAGMA temp_store = MEMORY");  // That drops the temporary tables.
}

void ShopCopy::write(const FeedState& shop) {
  database_.run_script("PRAGMA copy.journal_mode = OFF; PRAGMA copy.synchronous = OFF");
  Transaction snapshot = store_.snapshot();
  for (const ShopTable& table : copied_tables()) {
    database_.run_script(
        fmt::format("CREATE TABLE copy.{} AS SELECT * FROM {}", table.name, rows_of(table, shop.key))
            .c_str());
  }
  snapshot.commit();
  database_.run_script("CREATE TABLE copy.kept_files (checksum TEXT, bytes BLOB)");
  for (const std::string& checksum : store_.folder().kept_checksums(shop.name)) {
    pour(store_.folder().open_kept(shop.name, checksum).value(), [&](std::string_view block) {
      database_.execute("INSERT INTO copy.kept_files VALUES (?, CAST(? AS BLOB))", checksum, block);
    });
  }
  Database copy(file_, true);
  ShopEdits::reveal_addresses(store_.folder(), copy);
}

std::string ShopCopy::shop() {
  return database_.find<std::string>("SELECT name FROM copy.feeds").value();
}

Time ShopCopy::confirmed_at() {
  return database_.find<Time>("SELECT confirmed_at FROM copy.feeds").value_or(Time{});
}

void ShopCopy::keep_files() {
  const std::string name = shop();
  for (const auto& checksum : database_.all<std::string>("SELECT DISTINCT checksum FROM copy.kept_files")) {
    File file = File::nameless(store_.folder().of_feed(name));
    Rows blocks =
        database_.query("SELECT bytes FROM copy.kept_files WHERE checksum = ? ORDER BY rowid", checksum);
    for (std::string_view block; blocks.next(block);) {
      file.append(block);
    }
    file.sync();
    store_.folder().keep(name, file, std::filesystem::path(checksum).filename());
  }
}

void ShopCopy::renumber() {
  for (const Numbering& numbering : numberings) {
    std::vector<std::string> uses;
    for (const ShopTable& table : copied_tables()) {
      for (const std::string& column : columns_of(database_, table.name)) {
        if (numbering_of(table.name, column) == &numbering) {
          uses.push_back(fmt::format("SELECT {} AS old FROM copy.{}", column, table.name));
        }
      }
    }
    database_.run_script(fmt::format(R"(
        CREATE TEMP TABLE {0}_numbers (old INTEGER PRIMARY KEY, new INTEGER);
        INSERT INTO {0}_numbers SELECT old, coalesce({1}, 0) + row_number() OVER (ORDER BY old)
          FROM (SELECT DISTINCT old FROM ({2}) WHERE old > 0))",
                                     numbering.name, numbering.highest, fmt::join(uses, " UNION ALL "))
                             .c_str());
  }
}

void ShopCopy::take_in(FeedKey feed, Time now) {
  const Position horizon = Stream(store_).last_position(feed);
  Stream(store_).next_position();
  database_.enlarge_cache();
  renumber();
  for (const ShopTable& table : shop_tables) {
    database_.run_script(("DELETE FROM " + rows_of(table, feed)).c_str());
  }
  for (const ShopTable& table : copied_tables()) {
    const auto value_of = [&](const std::string& column) { return new_value_of(table.name, column, feed); };
    database_.run_script(fmt::format("INSERT INTO main.{0} SELECT {1} FROM copy.{0} AS copied", table.name,
                                     joined(columns_of(database_, table.name), ", ", value_of))
                             .c_str());
  }
  {
    Rows edits =
        database_.query("SELECT new, key, toml FROM copy.shop_edits CROSS JOIN entry_numbers ON old = entry");
    std::int64_t entry = 0;
    for (std::pair<std::string, std::string> change; edits.next(entry, change.first, change.second);) {
      ShopEdits(store_).add(entry, {change});
    }
  }
  database_.run_script(fmt::format(after_copy, fmt::arg("feed", feed), fmt::arg("horizon", horizon),
                                   fmt::arg("day_ago", (now - Trial::length).time_since_epoch().count()))
                           .c_str());
}

}  // namespace pricefeed
