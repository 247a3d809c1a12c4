#include "store/sqlite/database.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text/text.hpp"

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

/// What the SQL function `emit` hands its arguments to.
struct Emitter {
  static constexpr const char* type = "Emitter";

  const std::function<void(sqlite3_value**)>& take;
  CallbackGuard guard{};
};

void emit(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) noexcept {
  auto& emitter = *static_cast<Emitter*>(sqlite3_value_pointer(arguments[0], Emitter::type));
  if (!emitter.guard.run([&] { emitter.take(arguments + 1); })) {
    sqlite3_result_error_code(context, SQLITE_ABORT);
  }
}

}  // namespace

void throw_failure(sqlite3* connection, int status) {
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
    throw_damage(connection, sqlite3_errmsg(connection));
  }
  throw SqliteError(sqlite3_errmsg(connection));
}

bool Rows::step() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) {
    throw_failure(sqlite3_db_handle(statement_.get()), status);
  }
  return status == SQLITE_ROW;
}

Database::Database(const std::filesystem::path& path, bool writable) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &opened, open_flags(path, writable), nullptr);
  connection_.reset(opened);
  check(status);
  sqlite3_busy_timeout(opened, busy_timeout_ms);

  // Without the WAL's files, a user who may only read cannot open the database.
  int keep_wal = 1;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_PERSIST_WAL, &keep_wal);
  check(sqlite3_create_function(opened, "emit", -1, SQLITE_UTF8, nullptr, emit, nullptr, nullptr));

  // This takes the place of the automatic checkpoints.
  sqlite3_wal_hook(
      opened,
      [](void* size, sqlite3*, const char*, int pages) {
        return *static_cast<int*>(size) = pages, SQLITE_OK;
      },
      &wal_pages_);
  run_script(R"(
    PRAGMA secure_delete = OFF;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -8192;
    PRAGMA threads = 2;
    PRAGMA journal_size_limit = 67108864)");
}

// A query may be run again while its rows are being visited.
sqlite3_stmt* Database::prepared(const char* sql) {
  for (auto [known, end] = statements_.equal_range(sql); known != end; ++known) {
    if (sqlite3_stmt_busy(known->second.get()) == 0) {
      return known->second.get();
    }
  }
  sqlite3_stmt* made = nullptr;
  check(sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &made, nullptr));
  return statements_.emplace(sql, made)->second.get();
}

void Database::run_script(const char* sql) {
  check(try_script(sql));
}

void Database::run_emitting(sqlite3_stmt* statement, int parameter,
                            const std::function<void(sqlite3_value**)>& take) {
  Emitter emitter{take};
  sqlite3_bind_pointer(statement, parameter, &emitter, Emitter::type, nullptr);
  try {
    Rows(statement).next();
  } catch (const SqliteError&) {
    emitter.guard.rethrow();
    throw;
  }
}

void Database::try_checkpoint() noexcept {
  sqlite3_wal_checkpoint(connection_.get(), "main");
  wal_pages_ = 0;
}

std::int64_t Database::checkpoint() {
  int pages = 0;
  int moved = 0;
  sqlite3_busy_timeout(connection_.get(), 0);  // Waiting for a reader here would lock out every writer.
  const int status =
      sqlite3_wal_checkpoint_v2(connection_.get(), "main", SQLITE_CHECKPOINT_TRUNCATE, &pages, &moved);
  sqlite3_busy_timeout(connection_.get(), busy_timeout_ms);
  if (status != SQLITE_OK && status != SQLITE_BUSY) {
    throw_failure(connection_.get(), status);
  }
  return pages == moved ? 0 : (pages - moved) * find<std::int64_t>("PRAGMA page_size").value();
}

void Database::refuse_as_damaged(std::string_view detail) {
  throw_damage(connection_.get(), detail);
}

void Database::skip_checkpoint_on_close() {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

// Through SQLite's own descriptor, because closing another one would end this process's locks on the file.
std::optional<bool> Database::has_wal_header() {
  constexpr int offset_of_write_version = 18;
  sqlite3_file* file = nullptr;
  char version = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_FILE_POINTER, &file);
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

void Database::enlarge_cache() {
  run_script("PRAGMA cache_size = -40960");
}

void Database::release_memory() {
  run_script("PRAGMA cache_size = -8192");
  sqlite3_db_release_memory(connection_.get());
}

}  // namespace pricefeed
