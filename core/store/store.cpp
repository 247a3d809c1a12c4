#include "store/store.hpp"

#include <mutex>

#include <fmt/core.h>

#include "base/os/interrupted.hpp"
#include "model/thresholds.hpp"
#include "store/market/price_bands.hpp"
#include "store/operator/shop_edits.hpp"
#include "store/records/stream.hpp"
#include "store/sqlite/database.hpp"
#include "store/sqlite/schema.hpp"

namespace pricefeed {
namespace {

bool is_in_wal_mode(Database& database) {
  return database.find<std::string>("PRAGMA journal_mode") == "wal";
}

void refuse_newer_format(std::int64_t format) {
  if (format > format_version) {
    throw UnknownFormat(
        fmt::format("The database has format version {}, and this pricefeed knows version {}. A newer "
                    "release wrote it: upgrade pricefeed.",
                    format, format_version));
  }
}

}  // namespace

// Writers queue on a file lock, which wakes the next at once, where SQLite's own lock has them poll.
//
// The lock also keeps every checkpoint apart from every commit. Up to SQLite 3.51.2 the two can corrupt the
// database when they race (sqlite.org/wal.html#walresetbug).
Transaction::Transaction(Database& database, File* writers_lock, const std::function<void()>& begin)
    : database_(database), writers_lock_(writers_lock) {
  if (writers_lock_ != nullptr) {
    writers_lock_->lock_in_turn();
  }
  try {
    begin();
  } catch (...) {
    database_.roll_back();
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
  if (writers_lock_ != nullptr && database_.wal_pages() >= threshold::wal_pages_per_checkpoint) {
    if (database_.wal_pages() >=
        2 * threshold::wal_pages_per_checkpoint) {  // The others have waited long enough.
      writers_lock_->unlock();
      writers_lock_->lock_in_turn();
    }
    database_.try_checkpoint();
  }
  end();
}

void Transaction::end() noexcept {
  open_ = false;
  if (writers_lock_ != nullptr) {
    writers_lock_->unlock();
  }
}

Queries::Queries(Store& store) : store_(store), database_(*store.database_) {}

Store::Store(std::filesystem::path folder, Access access)
    : folder_(std::move(folder)), opened_(OpenedFile::at(folder_.database())) {
  try {
    check_is_in_place();
    access == Access::write ? open_to_write()
                            : open_to_read(access == Access::read_edits ? 2 : format_version);
  } catch (const SqliteError& error) {
    throw std::runtime_error(fmt::format("cannot open {}: {}", (folder_.database()).string(), error.what()));
  }
}

void Store::open_to_read(std::int64_t oldest_format) {
  if (!folder_.path().empty() && std::filesystem::exists(folder_.database())) {
    database_ = std::make_unique<Database>(folder_.database(), false);
  }
  const std::int64_t format = database_ ? format_of(*database_) : 0;
  refuse_newer_format(format);
  if (format == 0) {
    database_ = std::make_unique<Database>(":memory:", true);
    bring_up_to_date(*database_);
  } else if (format < oldest_format) {
    throw UnknownFormat(
        fmt::format("The database has format version {}, and this pricefeed reads version {}. Run `pricefeed "
                    "upgrade`, or restart the service, which does the same.",
                    format, format_version));
  }
}

void Store::open_to_write() {
  std::filesystem::create_directories(folder_.path());
  writers_lock_ = File::open_or_create(folder_.writers_lock());
  database_ = std::make_unique<Database>(folder_.database(), true);
  check_is_in_place();
  if (format_of(*database_) != format_version || !is_in_wal_mode(*database_)) {
    while (!set_up()) {
      sleep_for(std::chrono::milliseconds(100), {});
    }
  }
  if (!opened_) {
    opened_ = OpenedFile::remember(folder_.database(), database_->has_wal_header() == true);
  }
}

/// Creates or upgrades the tables. Returns false while an import of the earlier release is under way.
bool Store::set_up() {
  const std::lock_guard turn(*writers_lock_);
  const std::int64_t format = format_of(*database_);
  refuse_newer_format(format);
  std::optional<File> daemon_lock;
  if (format > 0 && format < format_version) {
    if (daemon_lock = File::open_or_create(folder_.daemon_lock()); !daemon_lock->try_lock()) {
      throw UnknownFormat(
          "The database needs an upgrade, but the daemon of the earlier release still runs on it. Restart "
          "the service, which upgrades it.");
    }
    if (folder_.is_any_feed_locked()) {
      return false;
    }
    upgraded_from_ = format;
  }
  if (!is_in_wal_mode(*database_)) {  // It is new, or a restored backup.
    if (format > 0) {
      Stream(*this).renew_epoch();
    }
    if (format == format_version) {
      database_->run_script("BEGIN IMMEDIATE");
      ShopEdits(*this).hide_addresses();
      database_->run_script("COMMIT");
    }
    write_findings(folder_.path(), {});
    database_->run_script("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL");
  }
  if (format < format_version) {
    bring_up_to_date(*database_, [&] {
      PriceBands(*this).start_if_needed();
      ShopEdits(*this).hide_addresses();
    });
    database_->checkpoint();
    database_->release_memory();
  }
  folder_.close_private_folders();
  return true;
}

Store::~Store() {
  // Closing may checkpoint, so it is done under the lock or told not to.
  bool has_turn = false;
  if (writers_lock_ && (!CallbackGuard().run([&] { has_turn = writers_lock_->try_lock(); }) || !has_turn)) {
    database_->skip_checkpoint_on_close();
  }
  database_.reset();
}

void Store::check_is_in_place() {
  // A backup that is copied over the database keeps the inode, and shows in the header.
  if (opened_ && (!opened_->is_still_at(folder_.database()) ||
                  (database_ && opened_->has_wal_header && database_->has_wal_header() == false))) {
    throw DatabaseFault::replaced();
  }
}

Transaction Store::write(Durability durability) {
  return {*database_, &writers_lock_.value(), [&] {
            check_is_in_place();
            database_->run_script(durability == Durability::full
                                      ? "PRAGMA synchronous = FULL; BEGIN IMMEDIATE"
                                      : "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE");
            refuse_newer_format(format_of(*database_));
            if (const auto check = std::exchange(precondition_, nullptr)) {
              check();
            }
          }};
}

Transaction Store::snapshot() {
  if (database_->is_in_transaction()) {
    return Transaction(*database_);
  }
  return {*database_, nullptr, [&] { database_->run_script("BEGIN"); }};
}

void Store::rest() {
  database_->release_memory();
}

}  // namespace pricefeed
