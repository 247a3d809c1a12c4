#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>

#include "os/file.hpp"
#include "store/alerts.hpp"
#include "store/backdated.hpp"
#include "store/decisions.hpp"
#include "store/fault.hpp"
#include "store/feeds.hpp"
#include "store/heads.hpp"
#include "store/history.hpp"
#include "store/integrity.hpp"
#include "store/opened_file.hpp"
#include "store/overrides.hpp"
#include "store/product_keys.hpp"
#include "store/published.hpp"
#include "store/runs.hpp"
#include "store/sinks.hpp"
#include "store/stream.hpp"
#include "store/versions.hpp"

namespace pricefeed {

/// The database has another format than this release can work on as things stand.
class UnknownFormat : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Rolls back unless it is committed.
class Transaction {
 public:
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  friend class Store;
  Transaction(Database& database, File* writers_lock, const std::function<void()>& begin);
  void end() noexcept;

  Database& database_;
  File* writers_lock_;
  bool open_ = true;
};

/// The state folder's database. Each thread has its own Store. Failures are std::runtime_errors.
class Store {
 public:
  enum class Access {
    read,   ///< Creates nothing: no state folder, or one that is not there yet, reads as empty.
    write,  ///< Creates the database, or upgrades one of an earlier format.
  };

  enum class Durability {
    full,  ///< On disk when the commit returns.
    lazy,  ///< A power cut may undo it whole.
  };

  static constexpr std::string_view file_name = "pricefeed.db";
  static constexpr std::string_view daemon_lock_name = "daemon.lock";  ///< A daemon holds it while it runs.

  Store(std::filesystem::path folder, Access access);
  ~Store();

  const std::filesystem::path& folder() const { return folder_; }

  /// Waits for its turn among the writers. Every change is made in one of these.
  Transaction write(Durability durability);

  /// Reads in it see one state.
  Transaction snapshot();

  /// Gives back the page cache, for a connection that will be idle.
  void rest();

  /// Moves the WAL into the database and empties it, as far as readers allow. It waits for none, and returns
  /// the bytes that they hold back.
  std::int64_t checkpoint();

  /// Throws a DatabaseFault when the file that this process opened is no longer the state folder's database.
  void check_is_in_place();

  /// The format that the database had before this Store upgraded it.
  std::optional<std::int64_t> upgraded_from() const { return upgraded_from_; }

  /// Copies that folder's database, whatever its format, into the empty file `target`.
  static void copy(const std::filesystem::path& folder, const std::filesystem::path& target);

  Alerts alerts() { return Alerts(*database_); }
  Overrides overrides() { return Overrides(*database_); }
  History history() { return History(*database_); }
  Feeds feeds() { return Feeds(*database_); }
  Runs runs() { return Runs(*database_); }
  Versions versions() { return Versions(*database_); }
  Backdated backdated() { return Backdated(*database_); }
  Stream stream() { return Stream(*database_); }
  Decisions decisions() { return Decisions(*database_); }
  Sinks sinks() { return Sinks(*database_); }
  Heads heads() { return Heads(*database_); }
  ProductKeys product_keys() { return ProductKeys(*database_); }
  Published published() { return Published(*database_); }
  Integrity integrity() { return Integrity(*database_); }

 private:
  void open_to_read();
  void open_to_write();
  bool set_up();

  std::filesystem::path folder_;
  std::shared_ptr<const OpenedFile> opened_;
  std::optional<std::int64_t> upgraded_from_;
  std::optional<File> writers_lock_;
  std::unique_ptr<Database> database_;
};

}  // namespace pricefeed
