#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <sqlite3.h>

#include "base/os/c_library.hpp"
#include "base/time/time.hpp"
#include "model/money.hpp"
#include "model/terms.hpp"
#include "store/fault.hpp"

namespace pricefeed {

template <class T>
concept Duration = std::same_as<T, Seconds> || std::same_as<T, std::chrono::milliseconds>;

/// Throws what that status of SQLite's stands for.
[[noreturn]] void throw_failure(sqlite3* connection, int status);

/// The rows of a query. Columns are read from left to right, each by the type of its target.
class Rows {
 public:
  explicit Rows(sqlite3_stmt* statement) : statement_(statement) {}

  /// Moves to the next row and reads it; false when there is none. A string_view is valid until then.
  template <class... Targets>
  bool next(Targets&... targets) {
    if (!step()) {
      return false;
    }
    int column = 0;
    (read(sqlite3_column_value(statement_.get(), column++), targets), ...);
    return true;
  }

  /// Reads the remaining rows, each into those members of a new value.
  template <class T, class... Members>
  std::vector<T> all(Members... members) {
    std::vector<T> values;
    for (T value{}; next(value.*members...);) {
      values.push_back(value);
    }
    return values;
  }

  template <class T>
  static void read(sqlite3_value* value, T& target) {
    if constexpr (std::integral<T> || std::is_enum_v<T>) {
      target = static_cast<T>(sqlite3_value_int64(value));
    } else if constexpr (std::floating_point<T>) {
      target = static_cast<T>(sqlite3_value_double(value));
    } else if constexpr (std::same_as<T, Money> || Duration<T>) {
      target = T{sqlite3_value_int64(value)};
    } else if constexpr (std::same_as<T, Time> || std::same_as<T, ShortTime>) {
      target = Time(Seconds(sqlite3_value_int64(value)));
    } else {
      const auto* text = static_cast<const char*>(sqlite3_value_blob(value));
      target = std::string_view(text, static_cast<std::size_t>(sqlite3_value_bytes(value)));
    }
  }

  template <class T>
  static void read(sqlite3_value* value, std::optional<T>& target) {
    if (sqlite3_value_type(value) == SQLITE_NULL) {
      target.reset();
    } else {
      read(value, target.emplace());
    }
  }

  template <class... Targets>
  static void read_all(sqlite3_value** values, std::tuple<Targets&...> targets) {
    std::apply([&](auto&... target) { (read(*values++, target), ...); }, targets);
  }

 private:
  bool step();

  Handle<sqlite3_stmt, sqlite3_reset> statement_;
};

/// One connection, for one thread at a time. Empty text is stored as NULL, and NULL is read as empty or zero.
/// Damage is a DatabaseFault, and any other failure a SqliteError.
class Database {
 public:
  Database(const std::filesystem::path& path, bool writable);
  Database(const Database&) = delete;

  /// `sql` is a literal: its statement is prepared once and found again by its address.
  template <class... Values>
  Rows query(const char* sql, const Values&... values) {
    return Rows(bound(sql, SQLITE_TRANSIENT, values...));
  }

  /// The first column of the first row.
  template <class T, class... Values>
  std::optional<T> find(const char* sql, const Values&... values) {
    std::optional<T> result;
    query(sql, values...).next(result);
    return result;
  }

  template <class... Values>
  bool exists(const char* sql, const Values&... values) {
    return query(sql, values...).next();
  }

  /// The result of a `SELECT count(*)`.
  template <class... Values>
  std::int64_t count(const char* sql, const Values&... values) {
    return find<std::int64_t>(sql, values...).value();
  }

  /// The first column of all rows.
  template <class T, class... Values>
  std::vector<T> all(const char* sql, const Values&... values) {
    std::vector<T> result;
    Rows rows = query(sql, values...);
    for (T value{}; rows.next(value);) {
      result.push_back(value);
    }
    return result;
  }

  /// For millions of rows, at two thirds of the cost of stepping through them. `sql` ends in a condition
  /// `emit(?, column, ...)`, and `visit` is called whenever those columns have been read into `targets`.
  template <class Visit, class... Targets, class... Values>
  void scan(const char* sql, std::tuple<Targets&...> targets, const Visit& visit, const Values&... values) {
    run_emitting(bound(sql, SQLITE_STATIC, values...), sizeof...(Values) + 1, [&](sqlite3_value** columns) {
      Rows::read_all(columns, targets);
      visit();
    });
  }

  /// Returns the number of rows changed.
  template <class... Values>
  int execute(const char* sql, const Values&... values) {
    Rows(bound(sql, SQLITE_STATIC, values...)).next();
    return sqlite3_changes(connection_.get());
  }

  template <class... Values>
  std::int64_t insert(const char* sql, const Values&... values) {
    execute(sql, values...);
    return sqlite3_last_insert_rowid(connection_.get());
  }

  static constexpr std::size_t rows_per_insert = 32;

  /// Inserts the tuple that `values_of` gives for each item, whose texts must outlive it. Many rows share a
  /// statement, so that SQLite keeps its place in the table.
  template <class Item, class ValuesOf>
  void insert_all(const char* table, std::span<const Item> items, const ValuesOf& values_of) {
    constexpr std::size_t columns = std::tuple_size_v<std::invoke_result_t<ValuesOf, const Item&>>;

    while (!items.empty()) {
      const std::size_t rows = items.size() >= rows_per_insert ? rows_per_insert : 1;
      sqlite3_stmt* statement = prepared(insert_statement(table, columns, rows));
      int index = 0;
      const auto bind_row = [&](const auto&... values) {
        (check(bind(statement, ++index, values, SQLITE_STATIC)), ...);
      };
      for (const Item& item : items.first(rows)) {
        std::apply(bind_row, values_of(item));
      }
      Rows(statement).next();
      items = items.subspan(rows);
    }
  }

  void run_script(const char* sql);
  int try_script(const char* sql) noexcept {
    return sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr);
  }

  /// Lets the page cache grow until `release_memory` is called.
  void enlarge_cache();

  void roll_back() noexcept { try_script("ROLLBACK"); }
  void release_memory();
  bool is_in_transaction() const { return sqlite3_get_autocommit(connection_.get()) == 0; }

  /// The size of the WAL after this connection's last commit.
  int wal_pages() const { return wal_pages_; }
  /// Moves the WAL into the database. What it cannot move, for whatever reason, is left to the next one.
  void try_checkpoint() noexcept;
  /// Moves the WAL into the database and empties it, as far as readers allow. Returns the bytes that they
  /// hold back.
  std::int64_t checkpoint();

  /// SQLite checkpoints when the last connection closes, unless it is told this.
  void skip_checkpoint_on_close();

  /// Whether the file's header says WAL, which a backup's does not. It is read past SQLite's cache.
  std::optional<bool> has_wal_header();

  /// Throws a DatabaseFault. A connection that may write also keeps it as a finding.
  [[noreturn]] void refuse_as_damaged(std::string_view detail);

  /// Makes the statement under way fail. Any thread may call it.
  void interrupt() { sqlite3_interrupt(connection_.get()); }

 private:
  const char* insert_statement(const char* table, std::size_t columns, std::size_t rows);

  sqlite3_stmt* prepared(const char* sql);
  void check(int status) { status == SQLITE_OK ? void() : throw_failure(connection_.get(), status); }
  void run_emitting(sqlite3_stmt* statement, int parameter, const std::function<void(sqlite3_value**)>& take);

  template <class... Values>
  sqlite3_stmt* bound(const char* sql, [[maybe_unused]] sqlite3_destructor_type lifetime,
                      const Values&... values) {
    sqlite3_stmt* statement = prepared(sql);
    [[maybe_unused]] int index = 0;
    (check(bind(statement, ++index, values, lifetime)), ...);
    return statement;
  }

  template <class T>
  static int bind(sqlite3_stmt* handle, int index, const T& value,
                  [[maybe_unused]] sqlite3_destructor_type lifetime) {
    if constexpr (std::integral<T> || std::is_enum_v<T>) {
      return sqlite3_bind_int64(handle, index, static_cast<std::int64_t>(value));
    } else if constexpr (std::floating_point<T>) {
      return sqlite3_bind_double(handle, index, value);
    } else if constexpr (std::same_as<T, Money>) {
      return sqlite3_bind_int64(handle, index, value.e4);
    } else if constexpr (Duration<T>) {
      return sqlite3_bind_int64(handle, index, value.count());
    } else if constexpr (std::same_as<T, Time>) {
      return sqlite3_bind_int64(handle, index, value.time_since_epoch().count());
    } else if constexpr (requires { value.has_value(); }) {
      return value ? bind(handle, index, *value, lifetime) : sqlite3_bind_null(handle, index);
    } else {
      return value.empty()
                 ? sqlite3_bind_null(handle, index)
                 : sqlite3_bind_text(handle, index, value.data(), static_cast<int>(value.size()), lifetime);
    }
  }

  int wal_pages_ = 0;
  Handle<sqlite3, sqlite3_close> connection_;
  std::map<std::pair<const char*, std::size_t>, std::string> inserts_;  ///< By table and number of rows.
  std::unordered_multimap<const char*, Handle<sqlite3_stmt, sqlite3_finalize>> statements_;
};

}  // namespace pricefeed
