#include "store/store.hpp"

#include <mutex>

#include <fmt/core.h>

#include "store/database.hpp"
#include "store/schema.hpp"

namespace pricefeed {

// Writers queue on a file lock, which wakes the next at once, where SQLite's own lock has them poll.
Transaction::Transaction(Database& database, File* writers_lock, const char* begin)
    : database_(database), writers_lock_(writers_lock) {
  if (writers_lock_ != nullptr) {
    writers_lock_->lock();
  }
  try {
    database_.run_script(begin);
  } catch (...) {
    end();
    throw;
  }
}

Transaction::~Transaction() {
  if (open_) {
    database_.roll_back();
    end();
  }
}

void Transaction::commit() {
  database_.execute("COMMIT");
  end();
}

void Transaction::end() noexcept {
  open_ = false;
  if (writers_lock_ != nullptr) {
    writers_lock_->unlock();
  }
}

Store::Store(std::filesystem::path folder, Access access) : folder_(std::move(folder)) {
  const std::filesystem::path path = folder_ / file_name;
  try {
    if (access == Access::write) {
      std::filesystem::create_directories(folder_);
      writers_lock_ = File::open_or_create(folder_ / "writers.lock");
    }
    if (access == Access::write || (!folder_.empty() && std::filesystem::exists(path))) {
      database_ = std::make_unique<Database>(path, access == Access::write);
    }
    const bool is_set_up = database_ && has_schema(*database_);
    if (access == Access::read && !is_set_up) {
      database_ = std::make_unique<Database>(":memory:", true);
      create_schema(*database_);
    } else if (access == Access::write &&
               (!is_set_up || database_->find<std::string>("PRAGMA journal_mode") != "wal")) {
      // A restored backup has the schema, but no WAL yet.
      const std::lock_guard turn(*writers_lock_);
      if (has_schema(*database_) && database_->find<std::string>("PRAGMA journal_mode") != "wal") {
        stream().renew_epoch();
      }
      database_->run_script("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL");
      if (!has_schema(*database_)) {
        create_schema(*database_);
      }
    }
  } catch (const SQLite::Exception& error) {
    throw std::runtime_error(fmt::format("cannot open {}: {}", path.string(), error.what()));
  }
}

Store::~Store() = default;

Transaction Store::write(Durability durability) {
  return {*database_, &writers_lock_.value(),
          durability == Durability::full ? "PRAGMA synchronous = FULL; BEGIN IMMEDIATE"
                                         : "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE"};
}

Transaction Store::snapshot() {
  return {*database_, nullptr, "BEGIN"};
}

void Store::checkpoint() {
  if (std::error_code absent;
      std::filesystem::file_size(folder_ / fmt::format("{}-wal", file_name), absent) == 0 || absent) {
    return;
  }
  // The copying is done first, while others may still write.
  database_->run_script("PRAGMA wal_checkpoint(PASSIVE)");
  const std::lock_guard turn(writers_lock_.value());
  database_->truncate_wal();
}

void Store::copy_to(const std::filesystem::path& path) {
  database_->execute("VACUUM INTO ?", path.native());
}

void Store::rest() {
  database_->release_memory();
}

}  // namespace pricefeed
