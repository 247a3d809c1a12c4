#include "store/sqlite/database.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "store/fault.hpp"
#include "text/text.hpp"

namespace pricefeed {
namespace {

/// Our own writers queue on a lock file. This wait is for a recovery, or for someone else's sqlite3 shell.
constexpr int busy_timeout_ms = 60'000;

int open_flags(const std::filesystem::path& path, bool writable) {
  // Counting allocations takes a process-wide mutex for each.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  // A process has one state folder, and that is where the operator has made room.
  [[maybe_unused]] static const char* const scratch = sqlite3_temp_directory =
      sqlite3_mprintf("%s", path.parent_path().c_str());
  return SQLITE_OPEN_NOMUTEX | (writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY);
}

[[noreturn]] void throw_damage(sqlite3* connection, std::string_view detail) {
  const auto fault = DatabaseFault::damaged(detail);
  if (sqlite3_db_readonly(connection, "main") == 0) {
    note_damage(std::filesystem::path(sqlite3_db_filename(connection, "main")).parent_path(), fault);
  }
  throw DatabaseFault(fault);
}

[[noreturn]] void throw_failure(sqlite3* connection, int status) {
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
    throw_damage(connection, sqlite3_errmsg(connection));
  }
  throw SQLite::Exception(connection, status);
}

constexpr const char* emitter_type = "Emitter";

void emit(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) noexcept {
  auto& emitter = *static_cast<Emitter*>(sqlite3_value_pointer(arguments[0], emitter_type));
  std::optional<std::int64_t> result;
  if (!emitter.guard.run([&] { result = emitter.take(arguments + 1); })) {
    sqlite3_result_error_code(context, SQLITE_ABORT);
  } else if (result) {
    sqlite3_result_int64(context, *result);
  }
}

}  // namespace

void Emitter::run(Prepared& prepared, int parameter) {
  const Rows resets_afterwards(prepared);
  sqlite3_bind_pointer(prepared.handle, parameter, this, emitter_type, nullptr);
  const int status = prepared.statement.tryExecuteStep();
  guard.rethrow();
  if (status != SQLITE_DONE) {
    throw_failure(sqlite3_db_handle(prepared.handle), status);
  }
}

Prepared::Prepared(SQLite::Database& connection, const char* sql) try : statement(connection, sql) {
  // The connection lists its statements from the newest on. FTS5 may have prepared some of its own since.
  do {
    handle = sqlite3_next_stmt(connection.getHandle(), handle);
  } while (handle != nullptr && !std::string_view(sql).starts_with(sqlite3_sql(handle)));
  if (handle == nullptr) {
    throw std::logic_error("SQLite does not list a statement that it has prepared");
  }
} catch (const SQLite::Exception& error) {
  throw_failure(connection.getHandle(), error.getErrorCode());
}

bool Prepared::step() {
  const int status = statement.tryExecuteStep();
  if (status != SQLITE_ROW && status != SQLITE_DONE) {
    throw_failure(sqlite3_db_handle(handle), status);
  }
  return status == SQLITE_ROW;
}

Database::Database(const std::filesystem::path& path, bool writable)
    : connection_(path.c_str(), open_flags(path, writable), busy_timeout_ms) {
  // Without the WAL's files, a user who may only read cannot open the database.
  int keep_wal = 1;
  sqlite3_file_control(connection_.getHandle(), "main", SQLITE_FCNTL_PERSIST_WAL, &keep_wal);
  connection_.createFunction("emit", -1, false, nullptr, emit);

  run_script(R"(
    PRAGMA secure_delete = OFF;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -8192;
    PRAGMA threads = 2;
    PRAGMA wal_autocheckpoint = 4000;
    PRAGMA journal_size_limit = 67108864)");
}

void Database::run_script(const char* sql) {
  if (const int status = connection_.tryExec(sql); status != SQLITE_OK) {
    throw_failure(connection_.getHandle(), status);
  }
}

std::int64_t Database::checkpoint() {
  int pages = 0;
  int moved = 0;
  connection_.setBusyTimeout(0);  // Waiting for a reader here would lock out every writer.
  const int status =
      sqlite3_wal_checkpoint_v2(connection_.getHandle(), "main", SQLITE_CHECKPOINT_TRUNCATE, &pages, &moved);
  connection_.setBusyTimeout(busy_timeout_ms);
  if (status != SQLITE_OK && status != SQLITE_BUSY) {
    throw_failure(connection_.getHandle(), status);
  }
  return pages == moved ? 0 : (pages - moved) * find<std::int64_t>("PRAGMA page_size").value();
}

void Database::refuse_as_damaged(std::string_view detail) {
  throw_damage(connection_.getHandle(), detail);
}

void Database::skip_checkpoint_on_close() {
  sqlite3_db_config(connection_.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

// Through SQLite's own descriptor, because closing another one would end this process's locks on the file.
std::optional<bool> Database::has_wal_header() {
  constexpr int offset_of_write_version = 18;
  sqlite3_file* file = nullptr;
  char version = 0;
  sqlite3_file_control(connection_.getHandle(), "main", SQLITE_FCNTL_FILE_POINTER, &file);
  file->pMethods->xRead(file, &version, 1, offset_of_write_version);
  return version == 1 || version == 2 ? std::optional(version == 2) : std::nullopt;
}

// With OR FAIL the statement needs no journal of its own. Whoever meets the failure rolls back.
const char* Database::insert_statement(const char* table, std::size_t columns, std::size_t rows) {
  std::string& sql = inserts_[{table, rows}];
  if (sql.empty()) {
    const std::vector row(columns, '?');
    const std::vector all(rows, fmt::format("({})", fmt::join(row, ",")));
    sql = fmt::format("INSERT OR FAIL INTO {} VALUES {}", table, fmt::join(all, ","));
  }
  return sql.c_str();
}

void Database::run_large_sort(const char* sql) {
  run_script("PRAGMA temp_store = FILE");
  try {
    run_script(sql);
  } catch (...) {
    connection_.tryExec("PRAGMA temp_store = MEMORY");
    throw;
  }
  run_script("PRAGMA temp_store = MEMORY");
}

void Database::enlarge_cache() {
  run_script("PRAGMA cache_size = -40960");
}

void Database::release_memory() {
  run_script("PRAGMA cache_size = -8192");
  sqlite3_db_release_memory(connection_.getHandle());
}

}  // namespace pricefeed
