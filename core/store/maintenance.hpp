#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>

#include "store/queries.hpp"
#include "store/state_folder.hpp"

namespace pricefeed {

/// Looks after the database as a file. Its checks throw a DatabaseFault for the first damage that they find.
class Maintenance : Queries {
 public:
  using Queries::Queries;

  /// Reads every page, and compares every index with its table. Throws Interrupted.
  void check_all(const std::stop_token& stop);

  /// Reads every page, if the database is small enough for that to take a moment.
  void check_if_small();

  /// Moves the WAL into the database and empties it, as far as readers allow. It waits for no reader, and
  /// returns the bytes that they hold back.
  std::int64_t checkpoint();

  /// Copies a database, whatever its format, into the empty file `target`.
  static void copy(const StateFolder& folder, const std::filesystem::path& target);

 private:
  void check(const char* pragma);
};

}  // namespace pricefeed
