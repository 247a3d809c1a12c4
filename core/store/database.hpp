#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include <SQLiteCpp/SQLiteCpp.h>

#include "model/money.hpp"
#include "model/time.hpp"

namespace pricefeed {

/// The rows of a query. Columns are read from left to right, each by the type of its target.
class Rows {
 public:
  explicit Rows(SQLite::Statement& statement) : statement_(statement) {}
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows() { statement_.tryReset(); }

  /// Moves to the next row and reads it; false when there is none. A string_view is valid until then.
  template <class... Targets>
  bool next(Targets&... targets) {
    column_ = 0;
    if (!statement_.executeStep()) {
      return false;
    }
    more(targets...);
    return true;
  }

  /// Reads on in the same row.
  template <class... Targets>
  void more(Targets&... targets) {
    (read(statement_.getColumn(column_++), targets), ...);
  }

 private:
  template <class T>
  static void read(const SQLite::Column& column, T& target) {
    if constexpr (std::integral<T> || std::is_enum_v<T>) {
      target = static_cast<T>(column.getInt64());
    } else if constexpr (std::same_as<T, Money> || std::same_as<T, Seconds>) {
      target = T{column.getInt64()};
    } else if constexpr (std::same_as<T, Time>) {
      target = Time(Seconds(column.getInt64()));
    } else {
      const char* text = column.getText();
      target = std::string_view(text, static_cast<std::size_t>(column.getBytes()));
    }
  }

  template <class T>
  static void read(const SQLite::Column& column, std::optional<T>& target) {
    if (column.isNull()) {
      target.reset();
    } else {
      read(column, target.emplace());
    }
  }

  SQLite::Statement& statement_;
  int column_ = 0;
};

/// One connection, for one thread at a time. Empty text is stored as NULL, and NULL is read as empty or zero.
class Database {
 public:
  Database(const std::filesystem::path& path, bool writable);

  /// `sql` is a literal: its statement is prepared once and found again by its address.
  template <class... Values>
  Rows query(const char* sql, const Values&... values) {
    return Rows(bound<false>(sql, values...));
  }

  /// The first column of the first row.
  template <class T, class... Values>
  std::optional<T> find(const char* sql, const Values&... values) {
    std::optional<T> result;
    query(sql, values...).next(result);
    return result;
  }

  /// Returns the number of rows changed.
  template <class... Values>
  int execute(const char* sql, const Values&... values) {
    SQLite::Statement& statement = bound<true>(sql, values...);
    const Rows resets_afterwards(statement);
    return statement.exec();
  }

  template <class... Values>
  std::int64_t insert(const char* sql, const Values&... values) {
    execute(sql, values...);
    return connection_.getLastInsertRowid();
  }

  void run_script(const char* sql) { connection_.exec(sql); }
  void roll_back() noexcept { connection_.tryExec("ROLLBACK"); }
  void release_memory();

  /// Unless a reader still needs it.
  void truncate_wal();

 private:
  template <bool borrow, class... Values>
  SQLite::Statement& bound(const char* sql, const Values&... values) {
    SQLite::Statement& statement = statements_.try_emplace(sql, connection_, sql).first->second;
    [[maybe_unused]] int index = 0;
    (bind<borrow>(statement, ++index, values), ...);
    return statement;
  }

  template <bool borrow, class T>
  static void bind(SQLite::Statement& statement, int index, const T& value) {
    if constexpr (std::integral<T> || std::is_enum_v<T>) {
      statement.bind(index, static_cast<std::int64_t>(value));
    } else if constexpr (std::same_as<T, Money>) {
      statement.bind(index, value.e4);
    } else if constexpr (std::same_as<T, Seconds>) {
      statement.bind(index, value.count());
    } else if constexpr (std::same_as<T, Time>) {
      statement.bind(index, value.time_since_epoch().count());
    } else if constexpr (requires { value.has_value(); }) {
      value ? bind<borrow>(statement, index, *value) : statement.bind(index);
    } else if (value.empty()) {
      statement.bind(index);
    } else if constexpr (borrow && std::same_as<T, std::string>) {
      statement.bindNoCopy(index, value);
    } else {
      statement.bind(index, std::string(value));
    }
  }

  SQLite::Database connection_;
  std::unordered_map<const char*, SQLite::Statement> statements_;
};

}  // namespace pricefeed
