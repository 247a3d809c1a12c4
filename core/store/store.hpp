#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "base/os/file.hpp"
#include "store/catalog/decisions.hpp"
#include "store/catalog/product_keys.hpp"
#include "store/fault.hpp"
#include "store/feeds/feeds.hpp"
#include "store/feeds/runs.hpp"
#include "store/operator/overrides.hpp"
#include "store/records/records.hpp"
#include "store/sqlite/opened_file.hpp"
#include "store/state_folder.hpp"

namespace pricefeed {

/// The database has another format than this release can work on as things stand.
class UnknownFormat : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Rolls back unless it is committed.
class Transaction {
 public:
  Transaction(Transaction&& other) noexcept
      : database_(other.database_),
        writers_lock_(other.writers_lock_),
        open_(std::exchange(other.open_, false)) {}
  ~Transaction();

  void commit();

 private:
  friend class Store;
  Transaction(Database& database, File* writers_lock, const std::function<void()>& begin);
  explicit Transaction(Database& database) : database_(database), writers_lock_(nullptr), open_(false) {}
  void end() noexcept;

  Database& database_;
  File* writers_lock_;
  bool open_ = true;
};

/// The state folder's database. Each thread has its own Store. Failures are std::runtime_errors.
class Store {
 public:
  enum class Access {
    read,        ///< Creates nothing: no state folder, or one that is not there yet, reads as empty.
    read_edits,  ///< Like `read`, but only for the console's edits, which are needed before an upgrade.
    write,       ///< Creates the database, or upgrades one of an earlier format.
  };

  enum class Durability {
    full,  ///< On disk when the commit returns.
    lazy,  ///< A power cut may undo it whole.
  };

  Store(std::filesystem::path folder, Access access);
  ~Store();

  const StateFolder& folder() const { return folder_; }

  /// Waits for its turn among the writers. Every change is made in one of these.
  Transaction write(Durability durability);

  /// The next `write` calls `check` first, within its transaction. So nothing can change between the check
  /// and the work that depends on it.
  void check_in_next_write(std::function<void()> check) { precondition_ = std::move(check); }

  /// All reads until its end see one state. Inside another transaction it does nothing.
  Transaction snapshot();

  /// Gives memory back, for a connection that will be idle.
  void rest();

  /// Throws a DatabaseFault when the file that this process opened is no longer the state folder's database.
  void check_is_in_place();

  /// The format that the database had before this Store upgraded it.
  std::optional<std::int64_t> upgraded_from() const { return upgraded_from_; }

  // The queries that many parts need. The others are made from a Store by the part that uses them, and
  // `RecordWriter` is the only way to change which records are current.
  Feeds feeds() { return Feeds(*this); }
  Runs runs() { return Runs(*this); }
  Records records() { return Records(*this); }
  Overrides overrides() { return Overrides(*this); }
  Decisions decisions() { return Decisions(*this); }
  ProductKeys product_keys() { return ProductKeys(*this); }

 private:
  friend class Queries;
  friend class Maintenance;

  void open_to_read(std::int64_t oldest_format);
  void open_to_write();
  bool set_up();

  StateFolder folder_;
  std::shared_ptr<const OpenedFile> opened_;
  std::optional<std::int64_t> upgraded_from_;
  std::optional<File> writers_lock_;
  std::unique_ptr<Database> database_;
  std::function<void()> precondition_;
};

}  // namespace pricefeed
